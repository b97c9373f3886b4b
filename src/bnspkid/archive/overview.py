"""The archive's front page: its people, its shows, and who spoke how long over the weeks."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from bnspkid.archive.index import Index

# The page is written on every change, so SQLite makes its JSON, and the browser does the sums.
_DATA = """
SELECT json_object(
    'shows', json((SELECT json_group_array(json_array(
        name, date, ROUND(duration), json(fields), json((SELECT json_group_array(json_array(
            label, ROUND(seconds, 1), ROUND(start, 3), (confidence NOTNULL) + heard
        )) FROM speakers WHERE show = name))
    )) FROM (SELECT * FROM shows ORDER BY name))),
    'fields', json((SELECT json_group_object(label, json(fields)) FROM (
        SELECT label, json_patch(own.fields, COALESCE(people.fields, '{}')) AS fields FROM (
            SELECT label, label_key, MAX(length(fields)), fields FROM speakers
            WHERE confidence NOTNULL GROUP BY label
        ) own LEFT JOIN people USING (label_key)
    ) WHERE fields != '{}'))
)
"""


def render_overview(index: Index) -> str:
    page, script, style = (
        (files(__package__) / f"overview.{kind}").read_text("utf-8")
        for kind in ("html", "js", "css")
    )
    return Template(page).substitute(
        data=index.value(_DATA).replace("<", "\\u003c"),
        script=script,
        style=style,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )
