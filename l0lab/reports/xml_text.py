"""Users' text inside an XML file."""

import re

_NOT_IN_XML = "[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]"


def legal_in_xml(text: str) -> str:
    """Spell out the characters that no escape of XML's can hold."""
    return re.sub(_NOT_IN_XML, lambda found: found[0].encode("unicode_escape").decode(), text)
