from playwright.sync_api import expect

import pta_core as pta

from linlog_toys import chain_tables, written


def test_from_the_example_to_control_and_a_stale_result(tab, tmp_path):
    tab.visit("Elasticities")
    tab.sees("bring your own tables", "elasticities-start")
    tab.press("Open the simulated example")
    tab.sees("40% missing", "elasticities-data")
    tab.press("Fit")
    tab.sees("Cancel")
    tab.page.reload()
    tab.sees("Joint model: of 78 elasticities")
    tab.sees("R1 to its substrate U1", "elasticities")

    cell = tab.page.locator(".scatterlayer .trace").first.locator(".point").nth(1)
    cell.click(force=True)
    tab.sees("R1 to its product X1")
    tab.page.get_by_text("Relative support").scroll_into_view_if_needed()
    tab.sees("Profile likelihood, EM", "elasticities-cell")
    for name, text in [
        ("Methods", "Multiple imputation"),
        ("Control", "Control coefficient, with"),
        ("Prediction", "New concentration over its reference"),
        ("What to measure", "would help most"),
    ]:
        tab.section(name)
        tab.sees(text, f"elasticities-{name}")

    tab.section("Network")
    tab.sees("Add effectors", "elasticities-network")
    tab.section("Data")
    tables = pta.simulate_linlog().frames
    tables["fluxes"].replace({"condition": {"C7": "C07"}}).to_csv(
        tmp_path / "typo.csv", index=False
    )
    tables["fluxes"].iloc[1:].to_csv(tmp_path / "fewer.csv", index=False)
    for name, text in ("typo.csv", "labels differ"), ("fewer.csv", "Stale"):
        tab.page.locator("input[type=file]").nth(1).set_input_files(tmp_path / name)
        tab.sees(name)
        tab.press("Use these tables")
        tab.sees(text)

    tab.section("Synthetic study")
    tab.page.get_by_role("spinbutton", name="Repetitions").fill("3")
    tab.page.get_by_role("spinbutton", name="With the joint model").fill("0")
    tab.press("Simulate")
    tab.sees("Estimate over true value", "elasticities-trials")


def test_own_tables_with_an_edited_network_and_no_balance(tab, tmp_path):
    tables = chain_tables()
    tables["fluxes"]["v3"] *= 0.6
    tables["network"].loc[0, "reaction"] = "<b>In</b> *1*"
    tab.visit("Elasticities")
    tab.sees("bring your own tables")
    for place, path in enumerate(written(tables, tmp_path)[1::2]):
        tab.page.locator("input[type=file]").nth(place).set_input_files(path)
        tab.settle()
    tab.press("Use these tables")
    tab.sees("0% missing")

    tab.section("Network")
    tab.page.locator("[data-testid=stDataFrame] canvas").first.wait_for()
    tab.page.wait_for_timeout(500)
    tab.page.get_by_test_id("stDataFrame").first.click(position={"x": 90, "y": 122})
    expect(tab.page.get_by_test_id("glide-cell-1-2")).to_have_attribute("aria-selected", "true")
    for column in range(2, 7):
        tab.page.keyboard.press("ArrowRight")
        expect(tab.page.get_by_test_id(f"glide-cell-{column}-2")).to_have_attribute(
            "aria-selected", "true"
        )
    tab.page.keyboard.press("Enter")
    tab.page.locator("#portal textarea").fill("-S")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_test_id("glide-cell-6-2")).to_have_text("-S")
    tab.press("Save network")
    tab.press("Fit")
    tab.sees("of 6 elasticities")
    tab.sees("<b>In</b> *1* to its substrate S", "elasticities-own")
    tab.section("Control")
    tab.sees("do not balance")
    tab.go("Model")
    tab.sees("Elasticities", "elasticities-model")
