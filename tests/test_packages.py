from firstbad.packages import AsOf, is_prerelease, version_order


def test_versions_of_both_registries_sort():
    versions = ["0.9", "1.0.0-rc.3", "1.0.0-rc.12", "1.0", "1.0.post1", "1.9.0", "1.10", "2024.8.6", "1!0.1"]
    assert sorted(set(versions), key=version_order) == versions
    assert version_order("2024.08.06") == version_order("2024.8.6.0+local")
    assert [each for each in (*versions, "2.0b1") if is_prerelease(each)] == [*versions[1:3], "2.0b1"]


def test_a_day_counts_up_to_its_end():
    assert AsOf.parse("2023-09-29").text == "2023-09-29T23:59:59Z"
    assert AsOf.parse("2023-09-29t12:00+02:00").text == "2023-09-29T10:00:00Z"
    assert AsOf.parse("Commit").text == "commit"
