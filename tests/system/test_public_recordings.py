import io

import pandas as pd


def test_sphere_and_shib_run_end_to_end_and_again_change_nothing(install, datasets):
    site, exports = install(), []
    for _ in range(2):
        imported = [site.run("import_study", datasets / name) for name in ("sphere", "shib")]
        night = site.run("nightly")
        exports.append([site.export(name) for name in ("sphere", "shib")])
    assert all(output.startswith("Nothing") for output in [*imported, night])
    assert exports[0] == exports[1]
    sphere, shib = exports[0]
    assert pd.read_csv(io.StringIO(shib["visits.csv"])).room.nunique() == 4

    gateways = pd.read_csv(io.StringIO(sphere["window_gateways.csv"]))
    faulty = gateways[~gateways.status.isin(["sound", "untested"])]
    assert faulty[["participant", "gateway", "status"]].to_numpy().tolist() == [
        ["S6", "Lounge_AP", "silent"]
    ]

    # The study gives no labels for S3 and S8, so their annotations are a fair check.
    walks = pd.read_csv(io.StringIO(sphere["transitions.csv"]), parse_dates=["start"])
    for number in (3, 8):
        labels = pd.read_csv(datasets / f"sphere/0000{number}/location_0.csv")
        before, after = labels.name.shift(), labels.name.shift(-1)
        crossings = labels[labels.name.isin(["hall", "stairs"]) & (before != after)]
        crossings = crossings.assign(origin=before, destination=after).dropna()
        crossings = crossings[
            ~crossings[["origin", "destination"]].isin(["hall", "stairs"]).any(axis=1)
        ]
        theirs = walks[walks.participant == f"S{number}"]
        start_s = (theirs.start - pd.Timestamp(f"2016-06-0{number} 09:00Z")).dt.total_seconds()
        matched = crossings.merge(theirs.assign(s=start_s), on=["origin", "destination"])
        found = matched[(matched.s - matched.start_x).abs() < 10].start_x.nunique()
        assert len(crossings) >= 5
        assert found >= 0.75 * len(crossings)
