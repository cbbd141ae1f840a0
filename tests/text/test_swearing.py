import pytest

from brickbat.text.swearing import swears, unmask_swear_words


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("f*ck sh1t b!tch!", "fuck shit bitch!"),
        ("F***ING a$$hole, Bull$h1t", "FUCKING asshole, Bullshit"),
        ("fuuuck shiiittt asssss", "fuck shit ass"),
        ("f@#$ f*** fck phucking", "fuck fuck fuck fucking"),
        ("oh f u c k this", "oh fuck this"),
        ("what a b i t c h, S.H.I.T.", "what a bitch, SHIT."),
        ("*sh1t* #sh1t", "*shit* #shit"),
    ],
)
def test_disguises_are_undone(text, plain):
    assert unmask_swear_words(text) == plain


@pytest.mark.parametrize(
    "text",
    [
        "c l a s s",
        "h e l l o",
        "U.S.A.",
        "the A55 at 455",
        "**** *as* as*",
        "AZ# p@ss",
        "f@ck.org",
        "hellooo",
        "hell*",
    ],
)
def test_other_text_is_left_alone(text):
    assert unmask_swear_words(text) == text


@pytest.mark.parametrize(
    "text",
    ["It fucks it was", "absofuckinglutely", "SHITTY", "apeshit", "you dumbass", "sh*t", "bіtch", "wtf"],
)
def test_swears(text):
    assert swears(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Scunthorpe",
        "a classic assessment",
        "cocktail",
        "shitake",
        "a mishit",
        "he'll say hello",
        "Dickens",
    ],
)
def test_does_not_swear(text):
    assert not swears(text)
