import pytest

from engine.render.figures.video import video_of

YOUTUBE = "https://www.youtube-nocookie.com/embed/"
VIMEO = "https://player.vimeo.com/video/"


@pytest.mark.parametrize(
    ("address", "player"),
    [
        ("https://www.youtube.com/watch?v=abcde-FGH_1", YOUTUBE + "abcde-FGH_1?autoplay=1"),
        ("http://youtu.be/abcde-FGH_1?si=x&t=90", YOUTUBE + "abcde-FGH_1?start=90&autoplay=1"),
        (
            "https://m.YouTube.com/watch?a=b&v=abcde-FGH_1#t=1h2m3s",
            YOUTUBE + "abcde-FGH_1?start=3723&autoplay=1",
        ),
        ("https://youtube.com/shorts/abcde-FGH_1/", YOUTUBE + "abcde-FGH_1?autoplay=1"),
        ("https://youtube.com/live/abcde-FGH_1?t=2m", YOUTUBE + "abcde-FGH_1?start=120&autoplay=1"),
        (YOUTUBE + "abcde-FGH_1?start=5&end=9", YOUTUBE + "abcde-FGH_1?start=5&end=9&autoplay=1"),
        ("https://youtube.com/playlist?list=PL1", YOUTUBE + "videoseries?list=PL1&autoplay=1"),
        ("https://vimeo.com/123#t=1m5s", VIMEO + "123?dnt=1&autoplay=1#t=65s"),
        ("https://vimeo.com/123/0af", VIMEO + "123?h=0af&dnt=1&autoplay=1"),
        ("https://vimeo.com/showcase/9/video/123", VIMEO + "123?dnt=1&autoplay=1"),
        (VIMEO + "123?h=0af", VIMEO + "123?h=0af&dnt=1&autoplay=1"),
    ],
)
def test_known_hosts_play_without_tracking(address, player):
    assert video_of(address)[:3] == (address, player, "frame")


@pytest.mark.parametrize(
    ("address", "kind", "host"),
    [
        ("https://www.uni.test/a/Talk.MP4?key=1#t=5", "file", "uni.test"),
        ("https://media.uni.test/embed?id=7", "frame", "media.uni.test"),
        ("https://notyoutube.com/watch?v=abcde-FGH_1", "frame", "notyoutube.com"),
    ],
)
def test_other_addresses_play_as_they_are(address, kind, host):
    assert video_of(address) == (address, address, kind, host)


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("javascript:alert(1)", "from https://"),
        ("clip.mp4", "<video"),
        ("https://[", "from https://"),
        ("http://uni.test/player", "https:// address"),
        ("https://a.test\\@b.test/", "backslash"),
        ("https://youtube.com/@channel", "under Share"),
        ("https://youtu.be/abcde-FGH_1?t=soon", "t=1m30s"),
    ],
)
def test_an_address_that_cannot_play_is_refused(address, said):
    with pytest.raises(ValueError, match=said):
        video_of(address)
