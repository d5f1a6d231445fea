from tutor.management.roles import RoleCommand


class Command(RoleCommand):
    help = "Make an account a teacher's. If it is new, print a link for choosing its password."
    role = "teacher"
