"""Whether a request names the tool that it would call, or only something close to it."""

from __future__ import annotations

from collections.abc import Iterator

from tool_lab.assembler import lexicon
from tool_lab.assembler.accounting import Account
from tool_lab.assembler.intent import PARTICIPLE, commands, heads, is_noun, mentions, questions
from tool_lab.assembler.profiles import Profile
from tool_lab.assembler.types import taken_by
from tool_lab.assembler.verbs import ACTS, GENERAL, LOOK_UPS, SHOWING, UNDOING
from tool_lab.assembler.words import (
    PAST,
    PLURAL,
    bits,
    governed,
    is_content,
    joint_before,
    places,
    singular,
    stem,
    stems_of_class,
    words_in,
)

HANDLING = GENERAL | stems_of_class("handling")
MAKING = {verb for verb in ACTS if ACTS[verb] in ("create", "book", "buy", "start", "play")}
WISHES = HANDLING | stems_of_class("wanting") | stems_of_class("courtesy")
FARTHEST_OBJECT = 5  # tokens after its verb
ALL, ARTICLES = lexicon.words("quantifier"), lexicon.words("article")


def names_its_thing(account: Account, profile: Profile) -> bool:
    return not profile.things or bool(mentions(account.text, profile.marks))


def has_its_verb(account: Account, profile: Profile) -> bool:
    """Not as "the archived page" has it. In `library_renew_loan`, "renew" may be the verb, and
    so may an option, as in "accept the invitation"."""
    text, inner = account.text, {stem(word) for word in profile.words[1:-1]}
    for n in places(mentions(text, profile.verbs), text):
        if not PAST.fullmatch(text.words[n]) or text.word(n - 1) not in lexicon.words("definite"):
            return True
    options = taken_by(value for value in account.values if value.kind == "option")
    firsts = (n for n in heads(text).values() if n is not None)
    return any(text.stems[n] in inner for n in firsts) or bool(commands(text) & options)


def other_things(account: Account, profile: Profile) -> list[int]:
    """If the request never names the tool's thing, the words left over may name another: "turn on
    the kitchen fan"."""
    text = account.text
    if names_its_thing(account, profile):
        # With no value, "start the vacuum in the attic" would clean the whole house.
        placed = [] if account.taken else governed(text, range(text.asked), "role")
        return [n for n in account.content_left if n in placed or is_anothers(account, n, profile)]
    asking = {text.sentences[n] for n in places(account.of_calls, text)}
    return [n for n in account.content_left if text.sentences[n] in asking]


def is_anothers(account: Account, token: int, profile: Profile) -> bool:
    """As in "lock the front door of my car" and "restart nginx on server 5"."""
    text = account.text
    joint = joint_before(text, token)
    is_of = joint > 0 and text.words[joint] in lexicon.words("of")
    is_owner = is_of and text.stems[joint - 1] in profile.things
    holders = governed(text, range(token + 1, min(text.asked, token + 4)), "role")
    is_held = any(text.stems[n] in profile.things for n in holders)
    return is_owner or (is_held and stem(text.word(token - 1)) in profile.verbs)


def other_objects(account: Account, profile: Profile) -> Iterator[int]:
    """A tool that destroys must do it to its own thing, though its description may well have the
    comment of "delete comment 5". Nor does "remove Bob from the team" delete a team."""
    text, is_named = account.text, names_its_thing(account, profile)
    for verb in places(mentions(text, profile.verbs), text):
        rest = range(verb + 1, text.sentence_end(verb))
        head = next((n for n in rest if is_content(text.words[n])), verb)
        if not account.taken >> head & 1:
            is_label = profile.required == 1 and text.stems[head] in profile.arguments  # "pid 7"
            if not (is_named or is_label) and text.stems[head] not in ACTS:
                yield head
        elif not profile.source:
            sources = governed(text, rest, "former")
            yield from (n for n in sources if {text.stems[n]} == profile.things)


def other_products(account: Account, profile: Profile) -> Iterator[int]:
    """What is to be made is no name for the tool's own thing: "create a database called sales"."""
    text = account.text
    if profile.acts & {"create", "book"} and not mentions(text, profile.things) & ~account.taken:
        for value in (one for one in account.values if one.kind == "phrase"):
            before, verb = text.word(value.start - 1), stem(text.word(value.start - 2))
            is_made = before in lexicon.words("new") or (before in ARTICLES and verb in MAKING)
            if is_made and not is_content(text.word(value.end)):  # unlike "a single room"
                yield value.start


def plurals(account: Account, profile: Profile) -> list[int]:
    """One call of `delete_file` does not do what "delete the files in build" asks."""
    text, own = account.text, {stem(word) for word in profile.words if not PLURAL.fullmatch(word)}
    if account.choices[1:] or any(value.kind == "list" for value in account.values):
        return []
    said = places(mentions(text, own & profile.things) & ~account.taken, text)
    return [n for n in said if PLURAL.fullmatch(text.words[n])]


def other_kinds(account: Account, profile: Profile) -> Iterator[int]:
    """The words that stand where the name has another: "maximum speed" for `get_min_speed`."""
    text, name = account.text, [stem(word) for word in profile.words]
    kinds = profile.things - profile.arguments
    kinds = {kind for kind in kinds if not any(said.startswith(kind) for said in text.stems)}
    pairs = list(zip(name, name[1:]))
    nouns = {head for kind, head in pairs if kind in kinds and head in profile.things}
    numbered = {head for head, number in pairs if number.isdigit()}  # `restart_server2`
    for n in account.content_left:
        before = text.word(n - 1 - (text.word(n - 1) == "-"))
        has_number = text.words[n].isdigit() and stem(before) in numbered
        if has_number or stem(text.word(n + 1)) in nouns:
            yield n


def look_alikes(account: Account, profile: Profile) -> Iterator[int]:
    """The "product" of "delete product 5" has only its stem in common with `delete_production`."""
    text = account.text
    for n in places(mentions(text, profile.things) & ~account.taken, text):
        word = text.words[n]
        is_numbered = account.taken >> n + 1 & 1 and text.word(n + 1)[0].isdigit()
        is_inflected = PAST.fullmatch(word) or (PARTICIPLE.fullmatch(word) and not profile.destroys)
        is_verb = is_inflected or word in lexicon.words("look_up", "act")
        is_noun = not is_verb and text.stems[n] == stem(word)  # and no part of a compound
        is_telling = is_noun and (profile.destroys or is_numbered)
        if is_telling and singular(word) not in map(singular, words_in(profile.told)):
            yield n


def other_acts(account: Account, profile: Profile) -> Iterator[int]:
    """For a tool that changes something, in a request that lacks its verb. A clause about it must
    open with a word that may stand for that verb: "find a flight" books none."""
    text, fitting = account.text, HANDLING | (MAKING if profile.acts else set())
    fitting |= stems_of_class("change") if "update" in profile.acts else set()
    about = account.of_calls
    firsts = [n for s, n in heads(text).items() if n is not None and bits(s.start, s.stop) & about]
    if any(text.stems[n] in fitting for n in firsts):  # The other clauses may only give a reason.
        firsts = [n for n in firsts if n in account.commands]
    for n in firsts:
        word, said = text.words[n], text.stems[n]
        is_verb = is_content(word) or said in LOOK_UPS or word in lexicon.words("question")
        exists = profile.acts == {"create"} and text.word(n + 1) in lexicon.words("definite")
        is_other = not account.explained >> n & 1 or (said in LOOK_UPS and n in account.commands)
        if is_verb and is_other and (exists or said not in fitting):
            yield n


def other_verbs(account: Account, profile: Profile) -> list[int]:
    """For any other tool, the commands if none may stand for it: "print order 5" fetches none."""
    text, verbs = account.text, account.commands
    is_question = any(map(text.opens_sentence, questions(text)))
    if is_question or not all(n in account.content_left for n in verbs):
        return []
    is_named = names_its_thing(account, profile)
    fitting = LOOK_UPS | (SHOWING if is_named else set())
    has_opening = all(stem(word) in text.stems for word in profile.words[:1])  # It may be a verb.
    is_fit = is_named and has_opening and not profile.is_look_up
    return [] if is_fit or any(text.stems[n] in fitting for n in verbs) else verbs


def unnamed_subjects(account: Account, profile: Profile) -> list[int]:
    """A call with no value rests on its name alone: "list the volumes" lists no images, and "list
    my servers" no databases, though their description has a server."""
    text, last = account.text, (profile.title or [stem(word) for word in profile.words])[-1:]
    if account.taken or {*last} <= {*text.stems}:
        return []
    others = places(account.of_tools & ~mentions(text, profile.marks | profile.verbs), text)
    listed = (n for n in others if PLURAL.fullmatch(text.words[n]) and is_content(text.words[n]))
    return [*account.content_left, *listed]


def bare_names(account: Account, profile: Profile) -> list[int]:
    """With no word of the tool, "look up Ann" does not ask for the deals that Ann owns."""
    if account.of_tools & ~account.taken or profile.required:
        return []
    given = (one for one in account.values if one.tokens)
    is_guess = all(one.is_unannounced and one.kind == "name" for one in given)
    return list(places(account.taken, account.text)) if is_guess else []


def undoing(account: Account, profile: Profile) -> Iterator[int]:
    """As in "stop playing" and "how do I cancel the reboot", which do have the tool's words."""
    text, acts = account.text, (*UNDOING, "update") if profile.is_look_up else UNDOING
    for n in places(~account.of_tools, text):
        if ACTS.get(text.stems[n]) in acts and not is_noun(text, n, profile):
            is_plain = text.words[n] in lexicon.words("act") and n in account.content_left
            has_thing = not profile.things.isdisjoint(text.stems[n + 1 : n + FARTHEST_OBJECT])
            if (is_plain and has_thing) or (profile.changes and n in account.commands):
                yield n


def strangers(account: Account, profile: Profile) -> list[int]:
    """The words that show that some other tool is meant."""
    found = [n for check in (other_kinds, look_alikes, undoing) for n in check(account, profile)]
    if profile.changes:
        found += [*other_things(account, profile), *other_products(account, profile)]
        found += [] if has_its_verb(account, profile) else other_acts(account, profile)
    else:
        found += other_verbs(account, profile)
        found += unnamed_subjects(account, profile) + bare_names(account, profile)
    if profile.destroys:
        found += [*other_objects(account, profile), *plurals(account, profile)]
    return sorted(found)


def words_wanted(account: Account, profile: Profile) -> list[str]:
    """Those of the tool without which a request does not ask for it."""
    text = account.text
    if profile.destroys and not account.taken:  # "Delete the user" is no `delete_all_users`.
        if profile.title:  # The name is in another language.
            return [s for s in profile.title if s in profile.things and s not in text.stems]
        wanted = (word for word in profile.words if stem(word) in profile.things or word in ALL)
        return [word for word in wanted if word not in text.words]
    # "Put" may stand for "add", but nothing does for "pause", "approve" or "export".
    needs_verb = not profile.acts and GENERAL.isdisjoint(profile.verbs)
    commits = profile.is_guarded or ("book" in profile.acts and "?" in text.words)
    is_in_doubt = commits or not names_its_thing(account, profile)  # "5 shares" buys none.
    needs_verb |= is_in_doubt and not mentions(text, WISHES)
    needs_verb &= profile.changes and bool(profile.verb)
    return [profile.verb] if needs_verb and not has_its_verb(account, profile) else []
