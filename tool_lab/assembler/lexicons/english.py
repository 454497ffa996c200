"""Every English word that the assembler knows. lexicon.py says how the table is written."""

from __future__ import annotations

import re
from typing import Any

LETTERS = "a-z"
DECIMAL_MARK, IS_DAY_FIRST = ".", False
HOURS_IN_DOUBT = ("1", "2", "3", "4", "5")  # "3:30" is seldom at night, unlike "03:30".
ENDINGS = (
    r"(?<=...)(?:(?:ation|ator|ment|ion|er|or|al)(?:s|ing|ed)?|ating|ated|ates?|ings?|ies?|ied|ed|es"
    r"|ly|y|e|(?<!s)s)$"
)
FLEETING = r"(?<=b)i(?=lit)"  # a vowel that other forms lack, as "readable" does "readability"'s
INFLECTED = r"\w\w\w(?:[^sui']s|ing|ed)$"
PLURAL = r"\w\w+[^sui]s"
IRREGULAR = """send sent, buy bought, sell sold, pay paid, make made, write wrote|written, run ran,
    take took|taken, give gave|given, build built, spend spent, keep kept, hold held"""
PASTS = dict(map(str.split, IRREGULAR.split(",")))
PAST_TENSE = "|".join([r"\w\w+[^e]ed", *PASTS.values()])
DAYS_OF_MONTH = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
ORDINALS = {**dict(enumerate(DAYS_OF_MONTH.split(), 1)), 30: "thirtieth"}
SMALL = """zero|nought|naught|nil one two three four five six seven eight nine ten eleven twelve
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty|fourty fifty sixty seventy eighty ninety"
MONTHS = """january|jan february|feb march|mar april|apr may june|jun july|jul august|aug
    september|sep|sept october|oct november|nov december|dec"""
WEEKDAYS = """monday|mon tuesday|tue|tues wednesday|wed thursday|thu|thur|thurs friday|fri
    saturday|sat sunday|sun"""

CLIPPED = """address addr, application app{,s}, average avg, calculate calc,
    configuration config, database db, directory folder{,s}, document doc{,s}, environment env,
    identifier id{,s}, image img, information info, latitude lat, longitude {lon,lng}, maximum max,
    message msg, picture pic{,s}, production prod, quantity qty, repository repo{,s},
    statistics stat{,s}, temperature temp"""
PROPER = "artist author director player company person actor brand manufacturer album singer"
CURRENCY_CODES = "AUD BRL CAD CHF DKK HKD KRW MXN NOK NZD PLN SEK SGD"  # with no other spelling
MORE, LESS = "{more,greater,higher,longer}", "{less,fewer,lower,shorter}"

NUMBERS: dict[str, Any] = {
    "small": dict(enumerate(SMALL.split())),
    "tens": dict(zip(range(20, 100, 10), TENS.split())),
    "scale": {
        12: "dozen{,s}",
        100: "hundred{,s}",
        10**3: "thousand{,s} grand",
        10**5: "lakh{,s} lac{,s}",
        10**6: "million{,s} mln",
        10**7: "crore{,s}",
        10**9: "billion{,s} bn",
        10**12: "trillion{,s}",
    },
    "scale_letter": {10**3: "k K", 10**6: "M MM", 10**9: "B G"},
    "currency": {code: code.lower() for code in ("USD", "EUR", "GBP", "JPY", "CNY", "INR", "RUB")},
    "money_letter": {10**6: "m mm mn", 10**9: "b", 10**12: "T"},
    "ordinal": ORDINALS,
    "ordinal_ending": "st nd rd th",
    "denominator": {
        **{n: word + "{,s}" for n, word in ORDINALS.items() if n > 2},
        2: "half halves",
        4: "quarter{,s} fourth{,s}",
        100: "hundredth{,s}",
        10**3: "thousandth{,s}",
        10**6: "millionth{,s}",
        10**9: "billionth{,s}",
        10**12: "trillionth{,s}",
    },
    "lone_fraction": {"1/2": "half", "1/4": "quarter"},
    "implied_count": {1: "single once", 2: "twice double pair a_pair", 3: "thrice triple"},
    "times_a_year": {
        1: "annually yearly",
        4: "quarterly",
        12: "monthly",
        52: "weekly",
        365: "daily",
    },
    "party": "of_{us,them}",
    "like_pronoun": "one half quarter",
    "article": "a an",
    "and": "and &",
    "of": "of",
    "the": "the",
    "point": "point dot",
    "oh": "oh o",
    "minus": "minus negative",
    "below_zero": "below_zero below_0",
    "may_be_minus": "bc bce {degrees,°}_{south,west}",
    "filler": "more extra additional full whole",
    "vague": """{,a_}few several {,a_}couple{,_of} {dozens,hundreds,thousands,millions}{,_of}
        lots_of a_while""",
    "some": "some",
    "quantifier": "one two all each any several",
    "vague_after": "or_so ish -_ish odd -_odd something and_a_bit and_change",
    "comparison": {
        1: f"{MORE}_than {{no,not}}_{LESS}_than at_least above over exceeding",
        -1: f"{LESS}_than {{no,not}}_{MORE}_than at_most up_to upto below under not_exceed{{,ing}}",
    },
    "or_beyond": {1: f"or_{MORE} or_{{above,later}} and_up", -1: f"or_{LESS} or_{{below,earlier}}"},
    "comparative": f"{MORE} {LESS}",
    "and_speaker": "{me,myself,i}_{and,plus}",
    "nor": "nor",
    "lasting": "for in within",
    "during": "over",
    "times": "times",
    "by": "by",
    "particle": "off out up it them and",
    "between": "between",
    "range_to": "to till until through thru",
    "or": "or",
    "cent_letter": "c",
    "per": "per",
    "square": "square sq sq_.",
    "squared": "squared",
    "cubed": "cubed",
    "cubic": "cubic",
    "no_unit": """unit{,s} each total exactly precisely specifically approximately wide long high
        tall deep""",
}

UNITS = {
    "ms": "millisecond{,s} msec{,s} ms",
    "s": "second{,s} sec{,s} s",
    "min": "minute{,s} min{,s} m",
    "h": "hour{,s} hr{,s} h",
    "day": "day{,s} d night{,s}",
    "week": "week{,s} wk{,s}",
    "fortnight": "fortnight{,s}",
    "month": "month{,s}",
    "year": "year{,s} yr{,s}",
    "decade": "decade{,s}",
    "century": "century centuries",
    "m": "met{er,re}{,s} m",
    "km": "kms",
    "in": "inch{,es}",
    "ft": "foot feet ft",
    "yd": "yard{,s} yd",
    "mi": "mile{,s} mi",
    "nmi": "nautical_mile{,s}",
    "g": "gram{,s} gramme{,s} g",
    "kg": "kilo{,s} kgs",
    "t": "tonne{,s} metric_ton{,s}",
    "lb": "pound{,s} lb{,s}",
    "st": "stone",
    "oz": "ounce{,s} oz",
    "l": "lit{er,re}{,s} l",
    "cc": "cc",
    "gal": "gallon{,s} gal",
    "ha": "hectare{,s}",
    "acre": "acre{,s}",
    "m2": "sqm",
    "ft2": "sqft",
    "km/h": "kph kmh kmph",
    "mph": "mph",
    "byte": "byte{,s}",
    "kb": "kilobyte{,s} kb",
    "mb": "megabyte{,s} mb",
    "gb": "gigabyte{,s} gb",
    "tb": "terabyte{,s} tb",
    "coulombs": "coulomb{,s} c",
    "celsius": "celsius centigrade c",
    "fahrenheit": "fahrenheit f",
    "kelvin": "kelvin{,s} k",
    "W": "watt{,s} w",
    "V": "volt{,s} v",
    "A": "amp{,s} ampere{,s}",
    "Hz": "hertz hz",
    "J": "joule{,s} j",
    "Pa": "pascal{,s} pa",
    "%": "percent per_cent pct",
    "USD": "dollar{,s} us_dollar{,s} usd buck{,s}",
    "cent": "cent{,s} ¢",
    "EUR": "euro{,s} eur",
    "GBP": "{,british_}pound{,s} gbp sterling",
    "JPY": "{,japanese_}yen jpy",
    "CNY": "{,chinese_}yuan cny",
    "INR": "{,indian_}rupee{,s} inr",
    "RUB": "{,russian_}r{,o}uble{,s} rub",
    "ohm": "ohm{,s} ω",
    "farads": "farad{,s}",
    "newtons": "newton{,s}",
    "moles": "mole{,s} mol",
    "bpm": "bpm beats_per_minute",
    "rpm": "rpm revolutions_per_minute",
    "px": "pixel{,s} px",
    **{code: code.lower() for code in CURRENCY_CODES.split()},
}
# The prefixes of the SI, for names and for symbols.
SI_NAMES = {"1e-9": "nano", "1e-6": "micro", "1e-3": "milli", "1e-2": "centi", "1e3": "kilo"}
SI_NAMES.update({"1e6": "mega", "1e9": "giga"})

MOMENTS: dict[str, Any] = {
    "degrees": "degree{,s} deg",
    "month": dict(enumerate(MONTHS.split(), 1)),
    "weekday": dict(enumerate(WEEKDAYS.split())),
    "near_day": {
        -2: "{,the_}day_before_yesterday",
        -1: "yesterday yesterday's last_night",
        0: "today today's tonight this_{morning,afternoon,evening}",
        1: "tomorrow tomorrow's tomorrows tmrw",
        2: "{,the_}day_after_tomorrow",
    },
    "holiday": {
        (1, 1): "new_year{'s,s}_day",
        (2, 14): "valentine{'s,s}_day",
        (10, 31): "halloween",
        (12, 24): "christmas_eve",
        (12, 25): "christmas{,_day} xmas{,_day}",
        (12, 31): "new_year{'s,s}_eve",
    },
    "which": {-1: "last past previous", 0: "this current", 1: "next following"},
    "coming": "{,this_}{coming,upcoming}",
    "last": "last final",
    "week": "week week's",
    "weekend": "weekend",
    "day_word": "day",
    "night": "night{,s}",
    "in": "in",
    "on": "on from",
    "at": "at @",
    "ahead": "in",
    "direction": {-1: "ago back", 1: "hence from_now later"},
    "relation": {-1: "before prior_to", 1: "after from"},
    "open_end": {
        1: "after since later_than {no,not}_earlier_than",
        -1: "before until till prior_to earlier_than {no,not}_later_than",
    },
    "today_is": "{today's_date,current_date,current_time}{,_is} {today,now}_{is,:} it_is_now",
    "apposition": "which that is it's on the date",
    "day_part": {
        "am": "am a_._m{,_.} a_m in_the_am",
        "pm": "pm p_._m{,_.} p_m in_the_pm",
        "morning": "{,in_,in_the_,this_}morning",
        "afternoon": "{,in_,in_the_,this_}afternoon",
        "evening": "{,in_,in_the_,this_}evening",
        "night": "{,at_,in_the_}night tonight",
    },
    "half_letter": {"am": "a", "pm": "p"},
    "overnight": "night tonight midnight",
    "named_hour": {0: "{,12_}midnight", 12: "{,12_}noon midday"},
    "oclock": "o_'_clock o_\"_clock o_clock oclock",
    "past_or_to": {1: "past after", -1: "to till til before"},
    "half_past": "half",
}

INTENT: dict[str, Any] = {
    "prohibition": """don't dont do_not never mustn't shouldn't {must,should,shall,may,will}_not
        won't no_need let's_not not_to needn't under_no_circumstances on_no_account refrain_from
        hold_off rather_not better_not no_longer not_{asking,allowed,permitted}
        {forbidden,prohibited}_to {nobody,no_one}_{should,must,may} forbid""",
    "cessation": "stop quit cease avoid skip",
    "retraction": """never_mind nevermind scratch_that forget_{it,that} just_kidding changed_my_mind
        but_i_{said_no,refused,declined} no_wait i_meant make_that""",
    "exclusion": """not except{,_for} instead_of rather_than other_than excluding apart_from neither
        {all,any}_but {any,every}{thing,where,one,body}_but besides
        {that,which,who}_{isn't,aren't,wasn't,weren't,haven't,hasn't,doesn't,didn't}""",
    "lack": "without no",
    "no_denial": """{don't,dont,do_not,never,not_to}_{forget,hesitate} why_{don't,not} or_not if_not
        {don't,dont,do_not}_{mind,know,remember,care,have,worry,think,understand} no_{problem,idea}
        not_{only,sure,just,exceed,exceeding} {no,not}_{later,earlier,matter,longer_than}
        {am,i'm,does,did,can,could,have,has,i've}_not {have,i've,has}_never"""
    + f" {{no,not}}_{MORE} {{no,not}}_{LESS}",
    "proviso": "if unless when whenever once provided only_after in_case as_long_as",
    "new": "new another",
    "only": "only except excluding",
    "standing": "whenever",
    "deferral": "after before until till while during as_soon_as every",
    "later": "later soon someday sometime eventually sunset sunrise dusk dawn bedtime",
    "question": """what what's how who when where which is are was were does has isn't
        aren't""",
    "supposition": "what{,_happens,_would_happen}_if suppose imagine",
    "reason": "as because since",
    "digression": ", ( — so unless because {as,since}_{i,we,it,it's} for_{my,our}",
    "having": "with have has having",
    "overview": "status state details summary info progress update",
    "relative": "that which who",
    "afresh": "so please",
    "against_option": """can't cannot couldn't didn't haven't hasn't doesn't isn't aren't wasn't
        weren't non {hid,exclud,ignor}{e,ing} skip{,ping} omit{,ting} avoid{,ing} minus than above
        below outside{,_of}""",
    "adding": "add subtract deduct",
    "change": "raise lower increase decrease reduce boost {turn,bump}_{up,down} {up,down}_by",
    "altering": "change move reschedule raise lower increase decrease reduce scale",
    "lessening": "remove lower decrease reduce subtract deduct take drop down",
    "difference": "delta negative_{to,for} positive_{to,for}",
    "partly": "part partly partial partially",
    "up_or_down": "up down",
    "verb_particle": "up down out off back",
    "before_step": "up down by",
    "up_or_down_by": "{up,down}_by",
    "changing": "adjust change delta step offset",  # in a tool that takes a difference
    "but": "but",
    "reversal": "un de dis",
    "opposite": "in_out up_down on_off before_after next_previous next_last",
    "off": "off",
    "to": "to",
    "former": "from",
    "since": "since",
    "participle_ending": "ing",
    "noun_ending": "ing ings ion",
    "adverb_ending": "ally arily ently antly ely fully ibly ably ckly",
    "past_ending": "ed",
    "wanting": "want need needs like get have mind about help assist interested try",
    "past": PASTS,
    "turn": "but just only instead however so then please",
    "speaker": "i we i'd i'll i'm let's you it it's",
    "subject": "i we he she they it i've we've it's that's",
    "greeting": "hi hello hey thanks thanks,",  # A name after one of these is no value.
    "courtesy": "thanks thank please ok okay hi hello hey",
    # These two are all that may stand beside the words of a call that does harm.
    "plain": """a an the this that these those my our his her their me us it him them to from for
        of in on at into with as by via using and also then now just both named called
        titled saying toward towards""",
    "definite": "the this that these those my our his her their",
    "politeness": """please kindly thanks thank_you hi hello hey ok okay yes go_ahead let's pls plz
        {can,could,would,will}_you {i,we}_{want,need,would_like,wish}{,_you} {i'd,we'd}_like{,_you}
        if_{possible,you_can} would_you_mind right_{away,now} immediately as_well {help,assist}_me
        {don't,do_not}_forget thx asap real_quick at_the_moment
        when_you_{get,have}_a_{sec,second,chance}""",
    "title": "dr mr mrs prof",
    # These too may lead up to the verb of any other tool that changes something.
    "lead": """want need needs {,would_}{like,love} wish help assist {i,we}_have_to be able
        kind_as try trying looking planning hoping going interested i'm i'd i'll i_am we're we_are
        i_will you u {i,we}_would {can,could,may}{,_i,_we} {is_it,would_it_be}_possible
        {how,what}_about first next finally lastly additionally again {i_was,i'm}_wondering_if
        {,is_there_}any_chance up do another just now so""",
    # And these may touch a number or a date, with those of "link" and "cue".
    "before_value": """am i'm has have had having within were after say example what which does did
        it's its if between should would will can could number level only there's got saw found
        among worth afford""",
    "after_value": """if when within while where who which but so because until between like without
        respectively i we were has have had against through most should would will can among across
        off sharp""",
    "look_up": """get find search look fetch retrieve list show check query calculate compute
        estimate predict convert determine solve return provide analyze identify read view recommend
        forecast simulate compare count evaluate perform track locate describe obtain detect
        classify summarize suggest display generate translate plot sort fit extract parse examine
        analyse give tell explain define measure quote approximate simplify multiply subtract divide
        sum""",
    # These change something too, and have no synonyms.
    "operating": """open close lock unlock turn switch toggle dim move rename copy restart reboot
        install pause resume mute post publish submit upload assign approve reject
        invite archive merge deploy subscribe unsubscribe reset save call refund withdraw
        respond reply accept decline renew retry rerun restore suspend revert""",
    "no_look_up": "check_{in,out} return",  # at the start of a tool's name
    "light": "place put submit execute process initiate perform run",  # Their object is the act.
    "deal": "order{,s} purchase{,s} transfer{,s}",  # Each is an act, or the thing acted on.
    "sending": "send transfer pay",  # They are synonyms only for these.
    "emptying": "clear wipe",  # They may leave the thing itself in place.
    "cash": "money payment{,s} funds cash sum",
    "paying": "refund withdraw donate",
    # These may stand for the verb of a look-up, and of a tool that changes something.
    "showing": "open play listen watch grab pull bring run take produce",
    "general": "put set make turn switch toggle run",
    "handling": "start bump get give use bring arrange sign open",
    "act": {
        "buy": "buy purchase order",
        "book": "book reserve reservation schedule",
        "search": "search find look discover browse",
        "create": "create add new make register generate plot",
        "delete": "delete remove erase drop destroy wipe purge discard trash rid clear rm del",
        "cancel": "cancel abort revoke terminate kill stop disable deactivate",
        "update": "update change modify edit set",
        "play": "play listen watch",
        "send": "send transfer pay",
        "start": "start begin launch kick enable activate",
    },
}

SENTENCES: dict[str, Any] = {
    "function_word": """a about above across after again against all along also am among an and
        another any anything are around as at be because been before being below between both but by
        can can't could did do does doing don't down during each either else etc for from had has
        have having he hello her here hers hey hi him his how i i'd i'll i'm i've if in instead into
        is isn't it it's its just least let let's may me might mine more most much must my near no
        nor not now of off oh ok okay on once only onto or other our out over own per please same
        shall she should so some something such than thank thanks that that's the their them then
        there these they this those through to too toward towards under until up upon us very via
        was we we'd we're were what what's when where whether which while who who's whom whose why
        will with within without would yes yet you your many additionally finally lastly next
        respectively specifically currently really kindly like never nothing nobody everything
        suppose supposing imagine hypothetically cant wont pls plz thx asap except besides""",
    "asking_word": """able ask assist assume assuming based called calculate check compute consider
        considering determine fetch figure find get give given going help include{,s} including
        information interested know look looking make named need needs obtain plan planning prefer
        preferably provide retrieve return saying see show specific specified suggest tell titled
        try trying use used using want wanted wants wish wondering containing matching
        mention{,s,ing}""",
    "link": """of is are was be as the a an to at named called titled being set equal equals about
        around approximately my""",
    "means": "via using as through",
    "belonging": "for of",
    "role": "to into from by with in on at",
    "preposition": "in on at for of from to by with about near",
    "plural": {"child": "children", "person": "people ppl", "man": "men", "woman": "women"},
    "indifference": """{don't,dont,do_not}_{mind,care} {doesn't,does_not}_matter regardless
        not_{,too_}{concerned,bothered,fussed}""",
    "is": "is",
    "auxiliary": "get",  # as in "get rid of"
    "doing": "do does did will",
    "before_verb": "i we you that who please",
    # Common verbs that are seldom nouns. None works on a number, as "double" and "exceed" do.
    "verb": """accept accommodate achieve allow appear apply arrange arrive attend become begin
        believe belong borrow bring carry catch choose collect come conduct confirm connect consist
        consume contain continue cost cover decide define deliver depend develop discuss
        draw drive earn eat enjoy enroll ensure enter exist expect explain explore feel fill finish
        fly follow generate go grow handle hang happen hear hire hold hope improve indicate initiate
        install intend invest invite involve join keep learn leave lend let live lose love maintain
        manage meet mention move notify occur offer owe pick prepare print produce publish put
        reach receive remain remember rent repeat replace represent require respond restart save say
        seem select sell serve sit speak spend stay submit take teach think throw translate travel
        understand upload download visit wait wake walk wear weigh win write
        born grown held known""",
    "verb_ending": "ing ed es s e",
    "adjective_ending": "al ent ant ive ous ic able ible ary ful less",
    "clipped": dict(map(str.split, re.split(r",\s", CLIPPED))),
    "finite": "is was has had will wants needs",
    "with": "with",
    "denial": """no not without don't exclude excluding disable disabled never isn't shouldn't
        doesn't won't off non skip{,ped} avoid{,ed} unless out_of {leave,leaving}_out""",
    "unable": "not cannot can't doesn't don't won't isn't aren't never instead",  # in a description
    "false": "false off disabled avoided skipped excluded {:,=}_{no,0}",
    "including": "with include including",
    "switch": {True: "on enable activate", False: "off disable deactivate"},
    "switched": "on enabled active power state",
    "switching": "turn switch back",
    "flag_word": "include allow allowed enable enabled flag indicates indicating true false option",
    # These point at a thing, and do not name it.
    "pointing": """usual regular normal local new old last latest newest current previous recent
        upcoming earlier favorite favourite particular certain following best nearest closest past
        right correct proper whole entire first second third one ones thing things stuff someone
        somebody anyone somewhere home nearby existing quick broken failing stuck wrong""",
    "modifier": "the next this last no most all",  # Small words that can open a value.
    "name_part": "of de v del da van von",  # They stand inside a name.
    "name_joiner": "the la v vs",
    "loose_joiner": "and in on for",  # They may stand inside a name, or between two.
    "pronoun": "i i'm i'd i've i'll",
    "text_opener": "about for that saying says is to on with of",
    "naming": "called named titled",
    "saying": "saying says",
    "reported": "that :",
    "into": "in to into",
    "list_glue": "the a an also then for in at on by of as well",
    "again": """also another second third then same again finally lastly similarly
        additionally""",
    "respectively": "respective respectively",
    "clause_opener": "also then additionally finally lastly afterwards next what how i",
}

SCHEMAS: dict[str, Any] = {
    "sort": {  # What sort of text an argument wants, by a word of its name or description.
        "email": "email mail",
        "url": "url uri link website endpoint domain",
        "path": "path file filename directory folder filepath",
        "date": "date day deadline birthday dob",
        "time": "time timestamp datetime",
        "year": "year",
        "month": "month",
        "host": "host hostname ip",
        "code": """id identifier uuid code token key number sku version password symbol ticker zip
            zipcode postcode barcode isbn phone digits""",
        "formula": "equation formula expression function",
        "place": """location city country state address place destination origin region town county
            area venue jurisdiction district province neighborhood port""",
        "unit": "unit",
        "kind": """type kind category genre color colour style mode method medium material class
            cuisine""",
        "free": """query message text content description question prompt comment body note search
            keyword sentence command task sql""",
        "name": f"name title label user team {PROPER}",
    },
    "proper": f"{PROPER} city country",
    "cue": {  # If the name has a word on the left, the words on the right announce the value.
        "from source origin start starting initial departure begin base old pickup sender": """from
            between since initial start leaving original""",
        "to target destination end ending final arrival new dropoff until": """to into until end
            final new""",
        "in checkin": "arriving from",
        "out checkout": "leaving until till",
        "location city country place region state area address county jurisdiction": """in near at
            around""",
        "min minimum lower low": "least above over minimum between from more",
        "max maximum upper high limit budget": "under below less most maximum within exceed top to",
        "count number num quantity limit top n size": "top first",
        "artist author director creator singer": "by",
        "name title label": "named called titled",
        "duration length period term": "for over last past next",
        "topic subject query keyword": "about on regarding mention containing matching",
        "content": "containing",
        "recipient receiver assignee": "to @",
        "user username users": "@",
        "channel tag hashtag": "#",
        "language": "in",
        "opponent rival": "against vs versus",
        "store shop platform venue museum company": "at on from",
        "age": "old aged",
        "height": "tall high",
        "weight mass": "weigh",
        "width": "wide",
        "length": "long",
        "people guests passengers adults seats tickets travelers party": """people person persons
            for us adults""",
    },
    # And these announce some other argument than such a one.
    "foreign_cue": {
        "to target destination recipient receiver payee": "from",
        "from origin source departure sender": "to into",
        "origin destination": "with",
        "origin": "for",
        "user username": "#",
        "song track title": "by",
    },
    "money": """price cost amount budget dollars usd money income salary principal investment value
        revenue fee balance""",
    "rate": "rate percent percentage probability ratio yield discount tax return confidence",
    "as_fraction": "decimal fraction",
    "as_percent": "percent",
    "bound": {
        1: """min minimum lower lowest least threshold start starting begin from since after
            earliest""",
        -1: """max maximum upper highest limit threshold budget end ending until before latest
            deadline""",
    },
    "the_present": "today current now",
    "currency_word": "currency",
    "unit_argument": "unit units currency",
    "calendar_part": {
        "year": "year",
        "month": "month",
        "day": "day",
        "hour": "hour",
        "minute": "minute",
    },
    "name_order": {1: "{first,given}_name firstname", -1: "{last,family}_name lastname surname"},
    "counting": "count number num quantity limit top n k results head tail",
    "wildcard": "pattern glob",
    "name_or_id": "name_or or_name",
    "how_many": "number_of how_many",
    "in_turn": "width_height source_destination origin_destination start_end min_max old_new",
    "twin": "first second third",
    "example": """{e.g,i.e}{,.} such_as like for_example example{,s} including option{,s}{,_are}
        can_be either""",
    "and_so_on": "etc",
    "preamble": """{,use_}{this,a,the}_{function,tool}{,_to,_that,_will,_is_for,_is_used_to}
        use{,_this}_to re""",
    "aside": "e.g such_as for_example default in_the_format",
    "default": "default{,s}{,_value}{,_is,_to,_as}{,_set_to}",
    "with_region": "city,_state city_and_state city,_country city_and_country address",
    "region": "state country region province nation",
    "whole_place": "location",
    "town_ending": "city",
    "landmark": "river lake sea ocean bay island{,s} forest desert valley mountains street",
    "room": "{living,dining,sitting,guest,family,laundry,utility}_room",
    "clock_24": "24-hour 24_hour 24h",
    "form_letters": {"YYYY": "year", "MM": "month", "DD": "day"},
    "short_form": {
        "CAD": "canadian",
        "AUD": "australian",
        "CHF": "franc",
        "en": "english",
        "fr": "french",
        "es": "spanish",
        "de": "german",
        "it": "italian",
        "ja": "japanese",
        "zh": "chinese",
        "ru": "russian",
        "pt": "portuguese",
        "ko": "korean",
    },
}
WORDS = {**NUMBERS, "unit": UNITS, "si_name": SI_NAMES, **MOMENTS, **INTENT, **SENTENCES, **SCHEMAS}
