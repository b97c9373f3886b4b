from browsing import expect, launched

HOSTILE = "</script><b>Di $data"


def test_the_overview_can_be_searched_sorted_and_followed(build, record, labels, tmp_path):
    record("2024-03-04 a#1", ("Ann Lee", "I'm Ann Lee"), "Bob Ray", "Ed Fox")
    record("2024-03-05", "Di Wu", "Bob Ray", "Ann Lee")
    record("2024-03-20", "Ann Lee", ("Cy Dunn", "I'm Cy Dünn"), "Bob Ray")
    archive = build(inputs=record.folder)
    archive.rename(labels(archive, "2024-03-05")[0], HOSTILE)
    with launched("chromium", tmp_path) as tab:
        faults = []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        tab.goto((archive.folder / "index.html").as_uri())
        people, unnamed = (tab.locator(f"#{part} td:first-child") for part in ("people", "unnamed"))
        expect(unnamed).to_have_text(["speaker#2", "speaker#3"])
        expect(people.first).to_have_text("Ann Lee")
        expect(tab.locator("rect title").first).to_have_text(
            "Ann Lee: 0:16 in the week of 2024-03-04"
        )

        tab.get_by_role("button", name="Person").click()
        expect(people).to_have_text([HOSTILE, "Ann Lee", "Cy Dünn"])
        tab.get_by_label("Search").fill("dunn")
        expect(people).to_have_text(["Cy Dünn"])
        expect(tab.locator("#shows td:first-child")).to_have_text(["2024-03-20"])
        tab.get_by_label("Search").fill("")
        tab.get_by_label("To", exact=True).fill("2024-03-10")
        expect(people).to_have_text([HOSTILE, "Ann Lee"])

        tab.locator("#unnamed").get_by_role("button", name="2 shows").click()
        expect(tab.locator(".appearances a")).to_have_text(["2024-03-05", "2024-03-04 a#1"])
        tab.locator(".appearances a").last.click()
        page = (archive.folder / "shows/2024-03-04 a#1.html").as_uri()
        expect(tab).to_have_url(f"{page}#t=8&speaker=speaker%232")
    assert not faults
