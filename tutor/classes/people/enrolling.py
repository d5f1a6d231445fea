"""Matching a class list with the class, and making the accounts that it lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from tutor.backends.database import lock
from tutor.classes.people.accounts import create_account, quick_hash
from tutor.classes.people.list_pupils import ListedPupil, name_key, number_key
from tutor.classes.pupils import MOST_PUPILS, new_password
from tutor.lib.sheets import BadTable
from tutor.models import Membership, SchoolClass


@dataclass(frozen=True)
class Match:
    listed: ListedPupil
    member: Membership | None  # None if they are new to the class
    has_namesake: bool


@dataclass(frozen=True)
class SignIn:
    """For the printed sheet. The password is stored only as a hash."""

    member: Membership
    password: str


def match(school_class: SchoolClass, pupils: list[ListedPupil]) -> list[Match]:
    """By number, and then by name. Each member stands for one row, so namesakes are counted."""
    members = list(school_class.memberships.select_related("pupil").order_by("id"))
    by_row = _by_number(members, pupils)
    by_name = defaultdict(list)
    for member in members:
        if member not in by_row.values():
            by_name[name_key(member.name)].append(member)
    for pupil in pupils:
        namesakes = by_name[name_key(pupil.name)]
        # Two different numbers are two pupils.
        possible = [each for each in namesakes if not (each.pupil_number and pupil.number)]
        if possible and pupil.row not in by_row:
            by_row[pupil.row] = possible[0]
            namesakes.remove(possible[0])
    names = Counter(name_key(pupil.name) for pupil in pupils)
    names.update({name: len(unlisted) for name, unlisted in by_name.items()})
    return [Match(each, by_row.get(each.row), names[name_key(each.name)] > 1) for each in pupils]


def _by_number(members: list[Membership], pupils: list[ListedPupil]) -> dict[int, Membership]:
    numbered = {number_key(each.pupil_number): each for each in members if each.pupil_number}
    by_row = {}
    for pupil in pupils:
        if member := numbered.get(number_key(pupil.number)):
            if not set(name_key(member.name).split()) & set(name_key(pupil.name).split()):
                raise BadTable(
                    f"Row {pupil.row} gives the number {pupil.number} to {pupil.name}, but in this "
                    f"class it is {member}’s. Correct it, or choose no column for the number."
                )
            by_row[pupil.row] = member
    return by_row


@transaction.atomic
def enrol(school_class: SchoolClass, pupils: list[ListedPupil], ticked: set[int]) -> list[SignIn]:
    """Makes an account for each ticked row that is new. It makes all of them, or none."""
    # So that two teachers who send the same list make each account once.
    lock(SchoolClass.objects.filter(id=school_class.id))
    matches = match(school_class, pupils)
    new = [each.listed for each in matches if each.member is None and each.listed.row in ticked]
    room = max(0, MOST_PUPILS - school_class.memberships.count())
    if len(new) > room:
        raise BadTable(
            f"A class can have {MOST_PUPILS} pupils, so there is no room from row {new[room].row} "
            "on. Divide the list between two classes."
        )
    for each in matches:
        if each.member and each.listed.number and not each.member.pupil_number:
            each.member.pupil_number = each.listed.number
            each.member.save(update_fields=["pupil_number"])
    return [_enrol_one(school_class, pupil) for pupil in new]


def _enrol_one(school_class: SchoolClass, pupil: ListedPupil) -> SignIn:
    password = new_password()
    member = school_class.memberships.create(
        pupil=create_account(pupil.name, quick_hash(password)),
        name=pupil.name,
        pupil_number=pupil.number,
        made_here=True,
    )
    return SignIn(member, password)


def never_signed_in(school_class: SchoolClass) -> QuerySet[Membership]:
    """Accounts that this class made, and that nobody has used or given a role."""
    unused = User.objects.filter(
        last_login=None, is_teacher=False, is_researcher=False, is_staff=False, is_superuser=False
    )
    return school_class.memberships.filter(made_here=True, pupil__in=unused)


@transaction.atomic
def renew_sign_ins(school_class: SchoolClass) -> list[SignIn]:
    """For a sheet that was lost before it was handed out."""
    members = never_signed_in(school_class).select_related("pupil").order_by("id")
    sign_ins = [SignIn(member, new_password()) for member in members]
    for each in sign_ins:
        each.member.pupil.password = quick_hash(each.password)
        each.member.pupil.save(update_fields=["password"])
    return sign_ins
