from pathlib import Path

from playwright.sync_api import expect

from linlog_toys import chain_tables, written


def type_in_network(tab, column, text):
    """In the third row. The grid is a canvas, with a hidden table that mirrors its state."""
    tab.page.wait_for_timeout(500)
    tab.page.get_by_test_id("stDataFrame").first.click(position={"x": 90, "y": 122})
    for place in range(1, column + 1):
        cell = tab.page.get_by_test_id(f"glide-cell-{place}-2")
        expect(cell).to_have_attribute("aria-selected", "true")
        tab.page.keyboard.press("ArrowRight" if place < column else "Enter")
    tab.page.locator("#portal textarea").fill(text)
    tab.page.keyboard.press("Enter")
    expect(cell).to_have_text(text)


def test_from_four_tables_to_control_and_a_stale_result(tab, tmp_path):
    tables = chain_tables()
    tables["network"].loc[0, "reaction"] = "<b>In</b> *1*"
    tables["metabolites"].iloc[:6, 1] = None
    tab.visit("Elasticities")
    tab.sees("bring your own tables", "elasticities-start")
    for place, path in enumerate(written(tables, tmp_path)[1::2]):
        tab.page.locator("input[type=file]").nth(place).set_input_files(path)
        tab.sees(Path(path).name)  # an upload that begins during a rerun can be dropped
    tab.press("Use these tables")
    tab.sees("A (25%)", "elasticities-data")
    tab.press("Fit")
    tab.sees("Cancel")
    tab.page.reload()
    tab.sees("Joint model: of 5 elasticities, 5 have the expected sign")
    tab.sees("<b>In</b> *1* to its substrate S")

    tab.page.locator(".scatterlayer .trace").first.locator(".point").nth(3).click(force=True)
    tab.sees("Mid to its product B: -0.")
    tab.sees("Profile likelihood, EM", "elasticities-cell")
    for name, text in [
        ("Methods", "Elasticity, with its"),
        ("Control", "Control coefficient, with"),
        ("Prediction", "New concentration over its reference"),
        ("What to measure", "filling the 6 of A would help most"),
        ("Network", "Add effectors"),
    ]:
        tab.section(name)
        tab.sees(text, f"elasticities-{name}")
    type_in_network(tab, 6, "-S")
    tab.press("Save network")
    tab.sees("Stale")

    tab.section("Data")
    tables["fluxes"].rename({"c7": "c07"}).to_csv(tmp_path / "typo.csv")
    tab.page.locator("input[type=file]").nth(1).set_input_files(tmp_path / "typo.csv")
    tab.press("Use these tables")
    tab.sees("labels differ")
