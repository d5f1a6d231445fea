"""All of Django's settings.

What an operator can change comes from the environment: see docs/settings.md.
"""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from django.utils.functional import lazy

from tutor.backends import environment as env
from tutor.backends.redis import TIMEOUTS

_HERE = Path(__file__).resolve().parent
# In a wheel, or in a checkout.
_ASSETS = _HERE if (_HERE / "templates").is_dir() else _HERE.parent.parent

TUTOR_HELP_CONTACTS = env.text("TUTOR_HELP_CONTACTS")
TUTOR_OPERATOR = env.text("TUTOR_OPERATOR")
TUTOR_SITE_URL = env.origin("TUTOR_SITE_URL")
TUTOR_ALLOWED_HOSTS = env.names("TUTOR_ALLOWED_HOSTS")
TUTOR_RETENTION_DAYS = env.number("TUTOR_RETENTION_DAYS", 0)

TUTOR_SIGN_UP = env.text("TUTOR_SIGN_UP", "open").lower()
if TUTOR_SIGN_UP not in ("open", "invitation", "closed"):
    raise ImproperlyConfigured(
        f"TUTOR_SIGN_UP must be open, invitation or closed, not {TUTOR_SIGN_UP!r}."
    )
TUTOR_TOKENS_PER_DAY = env.number("TUTOR_TOKENS_PER_DAY", 0)
TUTOR_MESSAGES_PER_MINUTE = env.number("TUTOR_MESSAGES_PER_MINUTE", 30)
TUTOR_MESSAGES_PER_DAY = env.number("TUTOR_MESSAGES_PER_DAY", 500)
TUTOR_REPLIES_AT_ONCE = env.number("TUTOR_REPLIES_AT_ONCE", 5)
TUTOR_PROFILES_PER_DAY = env.number("TUTOR_PROFILES_PER_DAY", 20)
TUTOR_MESSAGES_PER_TUTOR = env.number("TUTOR_MESSAGES_PER_TUTOR", 200)
if 0 < TUTOR_MESSAGES_PER_TUTOR < 50:
    raise ImproperlyConfigured(
        "TUTOR_MESSAGES_PER_TUTOR must be 0 or at least 50, since a study may ask for 50."
    )
TUTOR_PROXY = env.networks("TUTOR_PROXY")
TUTOR_SILENCE = env.number("TUTOR_SILENCE", 30, least=4)  # twice the time between heartbeats
TUTOR_SHUTDOWN_GRACE = env.number("TUTOR_SHUTDOWN_GRACE", 20)
DATABASE_URL = env.text("DATABASE_URL")
REDIS_URL = env.redis_url()

DEBUG = False
# Lazy, so that importing this writes no key.
SECRET_KEY = env.given_secret_key() or lazy(env.secret_key, str)()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *TUTOR_ALLOWED_HOSTS]
if TUTOR_SITE_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(TUTOR_SITE_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [TUTOR_SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = TUTOR_SITE_URL.startswith("https:")
# Only a proxy that is believed can say that a request came over HTTPS.
if SESSION_COOKIE_SECURE and TUTOR_PROXY:
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_HOST = urlsplit(TUTOR_SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
CSRF_FAILURE_VIEW = "tutor.web.security.csrf_failure"

INSTALLED_APPS = [
    "survey",
    "tutor",
    "accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "lti_tool",
]
MIDDLEWARE = [
    "tutor.operating.health.Health",
    "django.middleware.security.SecurityMiddleware",
    "tutor.web.security.ContentSecurityPolicy",
    "tutor.web.assets.CompressText",
    "tutor.web.assets.assets",
    "tutor.web.repeats.middleware.SafeToRepeat",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "survey.middleware.KeepToTheStudy",
    "survey.middleware.KeepTeachersBlind",
]
ROOT_URLCONF = "tutor.project.urls"
ASGI_APPLICATION = "tutor.project.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "tutor.project.context_processors.site",
            ],
            "builtins": ["tutor.web.repeats.tags"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True  # so there is no collectstatic step
# File names carry no version, so a browser must ask whether its copy is still good.
SERVESTATIC_MAX_AGE = 0

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": env.data_folder() / "tutor.sqlite3",
        # A deferred transaction that reads and then writes fails at once as "locked". An immediate
        # one waits its turn.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            # Waiters are not served in order, so when 200 join at once one can wait for long.
            "timeout": 120,
            # Erased text is overwritten.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "tutor.backends.layer.Layer"}}
# Holds the sign-in limits. With the default of 300 entries, a full school would push them out.
CACHES: dict[str, Any] = {
    "default": {"BACKEND": "tutor.backends.cache.InMemory", "OPTIONS": {"MAX_ENTRIES": 50_000}}
}
ONE_PROCESS = {
    "database": DATABASES["default"],
    "layer": CHANNEL_LAYERS["default"],
    "cache": CACHES["default"],
}
if DATABASE_URL:
    DATABASES["default"] = env.postgres(DATABASE_URL)
if REDIS_URL:
    _hosts = [{"address": REDIS_URL, **TIMEOUTS}]
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "tutor.backends.shared.Layer",
        "CONFIG": {"hosts": _hosts},
    }
    CACHES["default"] = {
        "BACKEND": "tutor.backends.cache.Shared",
        "LOCATION": REDIS_URL,
        "OPTIONS": TIMEOUTS,
    }
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "MetaCrit Tutor: "
ACCOUNT_PRESERVE_USERNAME_CASING = False
# A whole school can sit behind one address, so only the limits on each account are tight.
ACCOUNT_RATE_LIMITS = {
    "signup": "1000/m/ip",
    "login": "1000/m/ip",
    "login_failed": "500/m/ip,5/300s/key",
    "reset_password": "500/m/ip,5/m/key",
    "reset_password_from_key": "500/m/ip",
    "wrong_code": "200/m/ip",  # a study's, a class's or a private one
}

EMAIL_HOST = env.text("TUTOR_EMAIL_HOST")
EMAIL_PORT = env.number("TUTOR_EMAIL_PORT", 587)
EMAIL_HOST_USER = env.text("TUTOR_EMAIL_USER")
EMAIL_HOST_PASSWORD = env.text("TUTOR_EMAIL_PASSWORD")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = not EMAIL_USE_SSL and (EMAIL_PORT == 587 or bool(EMAIL_HOST_USER))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.text("TUTOR_EMAIL_FROM", EMAIL_HOST_USER or "tutor@localhost")
# Not the console backend: that would put reset links in the log.
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_HOST else 'dummy'}.EmailBackend"
if EMAIL_HOST and not TUTOR_SITE_URL:
    raise ImproperlyConfigured(
        "TUTOR_EMAIL_HOST needs TUTOR_SITE_URL, the address that links in e-mails lead to."
    )

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "tutor.backends.logs.Private"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Its warnings name paths, and a reset link is one.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
