"""The sheet's words in each language."""

from typing import NamedTuple

from fantan.support.parsing import choose


class RoundWords(NamedTuple):
    name: str
    task: str


class TrickWords(NamedTuple):
    rules: str
    exceptions: str
    each_trick: str
    each: list[str]  # by suit, and then by rank
    card: str
    trick: str
    named_tricks: dict[int, str]
    trump: str
    must_trump: str
    no_lead: str
    until_broken: str
    sweep: dict[str, str]


class RowWords(NamedTuple):
    all_cards: str
    without: str
    ace_low: str
    ace_high: str
    outward: str
    upward: str
    bases: dict[str, str]
    six_first: str
    must_play: str
    stock: str
    free_passes: str
    asks: str
    extra_turn: tuple[str, str]  # with the ace low, and high
    scoring: dict[str, str]
    ace: str


class Wording(NamedTuple):
    code: str
    title: str
    players: str
    date: str
    round: str
    name: str
    check_sum: str
    no_check_sum: str
    total: str
    winner: str
    dealing: str
    taken_out: str
    small_deck: str
    see_below: str
    either: str
    tricks: TrickWords
    rows: RowWords
    named_opening: str
    any_opening: str
    share: str
    replay: str
    rounds: dict[str, RoundWords]

    def name_of(self, round: str) -> str:
        """A contract has the name that it was given, in every language."""
        return self.rounds[round].name if round in self.rounds else round


def _per(things: str) -> list[str]:
    return [f"per {thing}" for thing in things.split()]


_ENGLISH = Wording(
    code="en",
    title="Score sheet",
    players="{} players",
    date="Date",
    round="Round",
    name="Name",
    check_sum="Check sum",
    no_check_sum="varies",
    total="Total",
    winner="Winner",
    dealing="Deal anew for each round; the deal moves one seat to the left.",
    taken_out="Take out {} for the trick rounds.",
    small_deck="only {} of {}.",
    see_below="points: see below",
    either=" or ",
    tricks=TrickWords(
        rules="Tricks: the dealer's left leads. Follow suit if you can. Ace is high, and there is no trump.",
        exceptions="Exceptions follow.",
        each_trick="a trick",
        each=[
            *("a club", "a diamond", "a heart", "a spade", "an ace", "a two", "a three", "a four", "a five"),
            *("a six", "a seven", "an eight", "a nine", "a ten", "a jack", "a queen", "a king"),
        ],
        card="for {}",
        trick="for trick {}",
        named_tricks={1: "for the first trick", -1: "for the last trick", -2: "for the last trick but one"},
        trump="{} is trumps.",
        must_trump="If you cannot follow suit, trump if you can.",
        no_lead="Lead {} only if you hold nothing else.",
        until_broken="Until a {0} has been played, lead {0} only if you hold nothing else.",
        sweep={
            "zero": "Whoever takes every card that costs pays for none of them.",
            "others": "Whoever takes every card that costs pays for none, and the others get {} each.",
        },
    ),
    rows=RowWords(
        all_cards="all 52 cards.",
        without="take out {}.",
        ace_low="Build up to the king and down to the ace.",
        ace_high="Build up to the ace and down to the two.",
        outward="Build up and down from the sevens.",
        upward="The dealer's left opens with any card. Build upward; the ace follows the king.",
        bases={
            "shared": "Every row starts at the first card's rank.",
            "per_suit": "Any card starts a row.",
            "one_row": "One row at a time; whoever completes it starts the next.",
        },
        six_first="A row goes 7, 6, 8.",
        must_play="Play if you can.",
        stock="Deal {} each. Whoever passes draws a card from the rest.",
        free_passes="Passes at will: {}, forced ones included.",
        asks="If you pass, the player to your right gives you a card, unless it is their last.",
        extra_turn=(
            "After an ace or a king you may play again.",
            "After an ace or a two you may play again.",
        ),
        scoring={
            "points": "{pass} a pass, {card_left} a card left",
            "first_out": "+1 to all but the first out",
            "pot": "{pass} a pass; the first out takes the pot off",
            "pips": "each card left costs its rank",
            "places": "0 to the first out, +1 to the next, and so on",
        },
        ace=", an ace {}",
    ),
    named_opening="Whoever holds {} opens with it.",
    any_opening="The dealer's left begins, and any seven opens.",
    share="The lowest total wins. A tie is shared.",
    replay="The lowest total wins. After a tie, everyone plays a new sheet from zero.",
    rounds={
        "no_tricks": RoundWords("No tricks", "Pass: avoid tricks."),
        "no_clubs": RoundWords("No clubs", "Kløver: avoid clubs."),
        "no_queens": RoundWords("No queens", "Damer: avoid queens."),
        "fan_tan": RoundWords("Fan Tan", "Play out your hand first."),
        "grand": RoundWords("Grand", "Take all the tricks you can."),
    },
)
_NORWEGIAN = Wording(
    code="nb",
    title="Poengskjema",
    players="{} spillere",
    date="Dato",
    round="Runde",
    name="Navn",
    check_sum="Kontrollsum",
    no_check_sum="varierer",
    total="Sum",
    winner="Vinner",
    dealing="Del ut på nytt for hver runde; neste giver sitter til venstre.",
    taken_out="Ta ut {} i stikkrundene.",
    small_deck="bare {} i {}.",
    see_below="poeng: se under",
    either=" eller ",
    tricks=TrickWords(
        rules="Stikk: forhånd spiller ut. Følg farge om du kan. Ess er høyest, og det er ingen trumf.",
        exceptions="Unntak står under.",
        each_trick="per stikk",
        each=_per(
            "kløver ruter hjerter spar ess toer treer firer femmer sekser sjuer åtter nier tier "
            "knekt dame konge"
        ),
        card="for {}",
        trick="for stikk nr. {}",
        named_tricks={1: "for første stikk", -1: "for siste stikk", -2: "for nest siste stikk"},
        trump="{} er trumf.",
        must_trump="Kan du ikke følge farge, må du trumfe om du kan.",
        no_lead="Spill ut {} bare når du ikke har annet.",
        until_broken="Før en {0} er spilt, kan {0} bare spilles ut når du ikke har annet.",
        sweep={
            "zero": "Den som tar alle kort som koster, slipper å betale for dem.",
            "others": "Den som tar alle kort som koster, slipper å betale for dem, og de andre får {} hver.",
        },
    ),
    rows=RowWords(
        all_cards="alle 52 kort.",
        without="ta ut {}.",
        ace_low="Bygg opp til kongen og ned til esset.",
        ace_high="Bygg opp til esset og ned til toeren.",
        outward="Bygg opp og ned fra sjuerne.",
        upward="Forhånd åpner med et valgfritt kort. Bygg oppover; esset følger etter kongen.",
        bases={
            "shared": "Alle rekker begynner på samme verdi som første kort.",
            "per_suit": "Alle kort kan begynne en rekke.",
            "one_row": "Én rekke om gangen; den som fullfører den, begynner neste.",
        },
        six_first="En rekke legges 7, 6, 8.",
        must_play="Du må legge om du kan.",
        stock="Del ut {} til hver. Den som passer, trekker et kort fra bunken.",
        free_passes="Frivillige pass: {}, tvungne medregnet.",
        asks="Passer du, får du et kort av spilleren til høyre, med mindre det er det siste.",
        extra_turn=("Etter ess eller konge kan du legge igjen.", "Etter ess eller toer kan du legge igjen."),
        scoring={
            "points": "{pass} per pass, {card_left} per kort igjen",
            "first_out": "+1 til alle unntatt den som går ut",
            "pot": "{pass} per pass; den som går ut, trekker fra potten",
            "pips": "hvert kort igjen koster sin verdi",
            "places": "0 til første ut, +1 til neste, og så videre",
        },
        ace=", ess {}",
    ),
    named_opening="Den som har {}, åpner med den.",
    any_opening="Forhånd begynner, og alle sjuere kan åpne.",
    share="Lavest sum vinner. Ved lik sum deles seieren.",
    replay="Lavest sum vinner. Ved lik sum spiller alle en ny femkamp fra null.",
    rounds={
        "no_tricks": RoundWords("Pass", "Unngå stikk."),
        "no_clubs": RoundWords("Kløver", "Unngå kløver."),
        "no_queens": RoundWords("Damer", "Unngå damer."),
        "fan_tan": RoundWords("Fan Tan", "Bli først kvitt kortene."),
        "grand": RoundWords("Grand", "Ta flest mulig stikk."),
    },
)
_SWEDISH = Wording(
    code="sv",
    title="Protokoll",
    players="{} spelare",
    date="Datum",
    round="Omgång",
    name="Namn",
    check_sum="Kontrollsumma",
    no_check_sum="varierar",
    total="Summa",
    winner="Vinnare",
    dealing="Ge på nytt inför varje omgång; given flyttas ett steg åt vänster.",
    taken_out="Ta bort {} i stickomgångarna.",
    small_deck="bara {} i {}.",
    see_below="poäng: se nedan",
    either=" eller ",
    tricks=TrickWords(
        rules="Stick: förhand spelar ut. Följ färg om du kan. Ess är högst, och det finns ingen trumf.",
        exceptions="Undantag står nedan.",
        each_trick="per stick",
        each=_per(
            "klöver ruter hjärter spader ess tvåa trea fyra femma sexa sjua åtta nia tia knekt dam kung"
        ),
        card="för {}",
        trick="för stick nr {}",
        named_tricks={1: "för första sticket", -1: "för sista sticket", -2: "för näst sista sticket"},
        trump="{} är trumf.",
        must_trump="Kan du inte följa färg måste du trumfa om du kan.",
        no_lead="Spela ut {} bara när du inte har något annat.",
        until_broken="Innan en {0} har spelats får {0} bara spelas ut när du inte har något annat.",
        sweep={
            "zero": "Den som tar alla kort som kostar slipper betala för dem.",
            "others": "Den som tar alla kort som kostar slipper betala för dem, och de andra får {} var.",
        },
    ),
    rows=RowWords(
        all_cards="alla 52 kort.",
        without="ta bort {}.",
        ace_low="Bygg upp till kungen och ner till esset.",
        ace_high="Bygg upp till esset och ner till tvåan.",
        outward="Bygg upp och ner från sjuorna.",
        upward="Förhand öppnar med valfritt kort. Bygg uppåt; esset följer på kungen.",
        bases={
            "shared": "Alla rader börjar på samma valör som det första kortet.",
            "per_suit": "Vilket kort som helst får börja en rad.",
            "one_row": "En rad i taget; den som avslutar den börjar nästa.",
        },
        six_first="En rad läggs 7, 6, 8.",
        must_play="Du måste lägga om du kan.",
        stock="Ge {} var. Den som passar drar ett kort från talongen.",
        free_passes="Frivilliga pass: {}, påtvingade inräknade.",
        asks="Passar du får du ett kort av spelaren till höger, om det inte är det sista.",
        extra_turn=("Efter ess eller kung får du lägga igen.", "Efter ess eller tvåa får du lägga igen."),
        scoring={
            "points": "{pass} per pass, {card_left} per kort kvar",
            "first_out": "+1 till alla utom den som går ut",
            "pot": "{pass} per pass; den som går ut drar av potten",
            "pips": "varje kort kvar kostar sin valör",
            "places": "0 till först ut, +1 till nästa, och så vidare",
        },
        ace=", ess {}",
    ),
    named_opening="Den som har {} öppnar med den.",
    any_opening="Förhand börjar, och vilken sjua som helst får öppna.",
    share="Lägst summa vinner. Vid lika summa delas segern.",
    replay="Lägst summa vinner. Vid lika summa spelar alla en ny femkamp från noll.",
    rounds={
        "no_tricks": RoundWords("Pass", "Undvik stick."),
        "no_clubs": RoundWords("Klöver", "Undvik klöver."),
        "no_queens": RoundWords("Damer", "Undvik damer."),
        "fan_tan": RoundWords("Fan Tan", "Bli först av med korten."),
        "grand": RoundWords("Grand", "Ta så många stick du kan."),
    },
)

WORDINGS = {"en": _ENGLISH, "no": _NORWEGIAN, "sv": _SWEDISH}
_LANGUAGE_NAMES = {
    "english": "en",
    "norwegian": "no",
    "norsk": "no",
    "nb": "no",
    "swedish": "sv",
    "svenska": "sv",
}


def wording(language: str) -> Wording:
    return WORDINGS[choose(language, WORDINGS, "language", _LANGUAGE_NAMES)]
