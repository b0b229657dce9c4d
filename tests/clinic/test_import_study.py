import shutil

import pandas as pd
import pytest
from django.apps import apps
from django.core.management import CommandError

from clinic import storage
from clinic.models import (
    ROLES,
    Labels,
    Participant,
    Segment,
    Setup,
    Study,
    Upload,
    User,
)

LAST = "recordings/PD1-left/2025-06-03-acceleration.parquet"


def everything():
    models = apps.get_app_config("clinic").get_models()
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def test_import_stores_the_folder_and_a_second_changes_nothing(run, folder):
    owner = User.objects.create_user("owner")
    assert "2 participants, 8 recordings, 1 label set" in run(
        "import_study", folder, "--owner=owner"
    )
    assert all(getattr(owner.memberships.get(), role) for role in ROLES)
    assert storage.read(Upload.objects.get(name=LAST).checksum) == (folder / LAST).read_bytes()
    assert {one.wearable for one in Segment.objects.filter(participant__code="PD1")} == {"PD1-left"}
    before = everything()
    assert (
        run("import_study", folder, "--owner=owner") == "Nothing in the folder is new to trial.\n"
    )
    assert everything() == before


def test_import_never_deletes_or_overwrites_and_says_so(run, folder, edit):
    run("import_study", folder)
    before = everything()
    edit("recordings.csv", lambda t: t[:1])
    edit("doses.csv", lambda t: t[1:])
    edit("participants.csv", lambda t: t.assign(group="PD"))
    toml = folder / "study.toml"
    toml.write_text(toml.read_text().replace("doors", "door"))
    output = run("import_study", folder)
    assert everything() == before
    for note in (
        "HC1 keeps the stored group",
        "doses.csv: 1 stored",
        "door is ignored",
        "set-up of house",
    ):
        assert note in output


def test_changed_labels_are_a_new_version_and_their_faults_are_named(run, folder, edit):
    run("import_study", folder)
    extra = pd.DataFrame(
        [
            ("2025-06-02 06:01:00", "2025-06-02 06:01:10", "garden"),
            ("2025-06-09 06:00:00", "2025-06-09 06:01:00", "HALL"),
        ],
        columns=["start", "end", "room"],
    )
    edit("labels/house.csv", lambda t: pd.concat([t, extra]))
    output = run("import_study", folder)
    assert [one.version for one in Labels.objects.in_force()] == [2]
    for fault in ("garden", "10.0 s with two different labels", "outside HC1's recordings"):
        assert fault in output


@pytest.mark.parametrize(("renamed", "owner"), [(True, "HC1"), (False, "PD1")])
def test_labels_that_are_replaced_or_moved_are_withdrawn(run, folder, edit, renamed, owner):
    run("import_study", folder)
    name = "labels/new.csv" if renamed else "labels/house.csv"
    (folder / "labels/house.csv").rename(folder / name)
    edit("recordings.csv", lambda t: t.assign(labels=(t.participant == owner).map({True: name})))
    assert f"no longer listed for HC1, and gives way to {owner}'s" in run("import_study", folder)
    (labels,) = Labels.objects.in_force()
    assert (labels.label_set.participant.code, labels.label_set.name) == (owner, name)


def test_a_recording_that_contradicts_its_stored_self_is_refused(run, folder):
    run("import_study", folder)
    before, file = everything(), folder / LAST.replace("acceleration", "rssi")
    rows = pd.read_parquet(file)
    rows.assign(rssi=rows.rssi - 6).to_parquet(file)
    with pytest.raises(CommandError, match="disagrees with the stored file of this name"):
        run("import_study", folder)
    assert everything() == before


def test_a_corrected_true_room_is_a_new_version(run, folder):
    file = folder / LAST.replace("acceleration", "rssi")
    for room in ("hall", "kitchen"):
        pd.read_parquet(file).assign(true_room=room).to_parquet(file)
        run("import_study", folder)
    (labels,) = Labels.objects.in_force().filter(label_set__participant__code="PD1")
    assert (labels.version, labels.intervals[0][2]) == (2, "kitchen")


def test_other_pairs_apply_to_the_stored_setup(run, folder):
    run("import_study", folder)
    swap("hubs = [", 'pairs = [["living", "kitchen"]]\nhubs = [')(folder)
    run("import_study", folder)
    assert Setup.objects.get().pairs == [["kitchen", "living"]]
    assert "Nothing in the folder is new" in run("import_study", folder)


def test_one_file_may_hold_several_people(run, folder, edit):
    files = sorted(folder.glob("recordings/*/2025-06-02-rssi.parquet"))
    pd.concat(map(pd.read_parquet, files)).to_parquet(folder / "all.parquet")
    listing = "participant,file,wearable\nHC1,all.parquet,hc1-LEFT\n"
    (folder / "recordings.csv").write_text(listing)
    assert "listed for nobody are not used: PD1-left" in run("import_study", folder)
    (folder / "recordings.csv").write_text(listing + "PD1,all.parquet,PD1-left\n")
    run("import_study", folder)
    assert Upload.objects.count() == 1
    owners = Segment.objects.values_list("source", "participant__code")
    assert set(owners) == {("HC1-left", "HC1"), ("PD1-left", "PD1")}


def test_people_whose_files_use_the_same_wearable_name_stay_apart(run, folder, edit):
    for file in folder.rglob("*.parquet"):
        pd.read_parquet(file).assign(wearable="left").to_parquet(file)
    edit("recordings.csv", lambda t: t.assign(wearable=""))
    run("import_study", folder)
    for person in Participant.objects.all():
        names = Segment.objects.of(person).values_list("upload__name", flat=True)
        assert {name.split("/")[1] for name in names} == {f"{person}-left"}


def write(name, text):
    return lambda folder: (folder / name).write_text(text)


def append(name, text):
    return lambda folder: (folder / name).write_text((folder / name).read_text() + text)


def swap(old, new):
    def spoil(folder):
        toml = folder / "study.toml"
        toml.write_text(toml.read_text().replace(old, new, 1))

    return spoil


def second_unnamed_wrist(folder):
    table = pd.read_parquet(folder / LAST).drop(columns="wearable")
    table.assign(x=table.y, y=table.z, z=-table.x).to_parquet(folder / "right.parquet")
    append("recordings.csv", "PD1,right.parquet,PD1-left,\n")(folder)


MALFORMED = {
    "is not a folder": shutil.rmtree,
    "study.toml: could not be read": lambda folder: (folder / "study.toml").unlink(),
    "study.toml: is not valid TOML": write("study.toml", "name = trial"),
    "study.toml: describes no home": write("study.toml", "name = 'trial'"),
    "study.toml: homes.house: timezone 'Europe/Londres'": swap("London", "Londres"),
    "study.toml: homes.house: has no gateways": swap("gateways", "gates"),
    "study.toml: homes.house: hubs names 'porch'": swap("hubs = [", 'hubs = ["porch", '),
    "study.toml: homes.house: doors gives no way": swap("rooms = [", 'rooms = ["attic", '),
    "study.toml: settings: there is no setting 'cap'": append("study.toml", "[settings]\ncap = 3"),
    "participants.csv: has no column group": write("participants.csv", "participant,home\nA,house"),
    "participants.csv: line 4: home 'shed'": append("participants.csv", "A,PD,shed\n"),
    "participants.csv: line 4: participant 'pd1' is listed twice": append(
        "participants.csv", "pd1,HC,house"
    ),
    "recordings.csv: line 10: file 'gone.csv' is not": append("recordings.csv", "PD1,gone.csv"),
    "recordings.csv: line 10: participant 'PD9'": append("recordings.csv", f"PD9,{LAST}"),
    "medication.csv: line 2: state 'maybe'": write(
        "medication.csv", "participant,start,end,state\nPD1,2025-06-02 06:00,2025-06-02 07:00,maybe"
    ),
    "doses.csv: does not show whether": write(
        "doses.csv", "participant,time\nPD1,02/06/2025 06:00"
    ),
    "medication.csv: line 2: has a quote that": write(
        "medication.csv", 'participant,start,end,state,note\nPD1,a,b,ON,"slow\nPD1,c,d,OFF,\n'
    ),
    "is over a year later": append("medication.csv", "PD1,2025-06-02 06:00,2052-06-02 07:00,OFF"),
    "may have a thousands or a decimal mark": write(
        "doses.csv", 'participant,time,dose_mg\nPD1,2025-06-02 06:00,"1,000"'
    ),
    "pairs alone needs no date": append(
        "study.toml", "[[homes.house.changes]]\nfrom = 2025-06-03\npairs = []"
    ),
    "both.csv: is listed for PD1, but has a wearable named after HC1": lambda folder: (
        write("both.csv", "timestamp,wearable,x,y,z\n1750000000,HC1,0,0,1")(folder),
        append("recordings.csv", "PD1,both.csv")(folder),
    ),
    "labels/house.csv: has times in seconds": write("labels/house.csv", "start,end,room\n0,9,hall"),
    f"{LAST}: is empty": write(LAST, ""),
    f"{LAST}: has no gateway of the home house, only attic": write(
        LAST, "timestamp,x,y,z,attic\n1750000000,0,0,1,-70"
    ),
    f"{LAST}: has no wearable 'PD1-left'": write(
        LAST, "timestamp,wearable,x,y,z\n1750000000,w,0,0,1"
    ),
    f"{LAST}: gives HC1 the wearable PD1-left, which is PD1's": append(
        "recordings.csv", f"HC1,{LAST}"
    ),
    f"right.parquet: disagrees with {LAST}": second_unnamed_wrist,
}


@pytest.mark.parametrize(("message", "spoil"), MALFORMED.items(), ids=MALFORMED)
def test_malformed_folder_names_the_file_and_cause_and_stores_nothing(
    run, folder, settings, message, spoil
):
    spoil(folder)
    with pytest.raises(CommandError) as refusal:
        run("import_study", folder)
    assert message in str(refusal.value)
    assert not any(everything().values())
    assert not settings.MEDIA_ROOT.exists()
    assert not (settings.DATA / "importing").exists()


def test_simulated_people_never_join_a_real_study(run, folder):
    Study.objects.create(name="Trial")
    with pytest.raises(CommandError, match="a study of real people is already named Trial"):
        run("import_study", folder)


def test_unknown_owner_is_refused(run, folder):
    with pytest.raises(CommandError, match="no user 'nobody'"):
        run("import_study", folder, "--owner=nobody")


def test_two_spellings_of_one_column_are_refused_by_name(run, folder, edit):
    edit("doses.csv", lambda doses: doses.assign(**{"Dose mg": "50"}))
    with pytest.raises(CommandError, match=r"doses\.csv: has two columns named 'dose_mg'"):
        run("import_study", folder)
