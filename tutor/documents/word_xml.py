"""Word's XML by its local names, since the namespaces are others in a strict file."""

from xml.etree.ElementTree import Element


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    items = [] if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), default)


def find(element: Element | None, path: str) -> Element | None:
    if element is None:
        return None
    return element.find("/".join(f"{{*}}{step}" for step in path.split("/")))


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off")
