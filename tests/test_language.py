from evenhand.language import with_particle


def test_korean_particles_follow_the_last_sound():
    assert [with_particle(word, "은/는") for word in ("여성", "남자", "10", "5%", "Male")] == [
        "여성은",
        "남자는",
        "10은",
        "5%는",
        "Male은(는)",
    ]
    assert [with_particle(word, "으로/로") for word in ("선정률", "집단", "격차")] == [
        "선정률로",
        "집단으로",
        "격차로",
    ]
