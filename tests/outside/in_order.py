"""A method as an outsider would write it. It lists the catalogue in order."""

from pydantic import BaseModel

from shelftalk.dialogue import Action, Reply, Suggestion, Trace, Weighed
from shelftalk.errors import ShelftalkError
from shelftalk.preferences import Preferences, Topic


class Wording(BaseModel):
    opening: str = "Here:"
    closing: str = ""


class InOrder:
    class Config(BaseModel):
        size: int = 2
        tags: tuple[str, ...] = ()
        wording: Wording = Wording(closing="More?")

    def __init__(self, index, config, seed):
        self.index, self.config, self.seed = index, config, seed

    def reply(self, dialogue):
        said = dialogue[-1]
        if said.text == "refuse":
            raise ShelftalkError("I refuse. Say something else.")
        if said.text == "print":
            print("stray output")
        catalog, size = self.index.catalog, self.config.size
        start = sum(len(turn.items) for turn in dialogue)
        items = tuple(catalog.item(row % len(catalog)) for row in range(start, start + size))
        lines = [f"{place}. {item.title} - in stock" for place, item in enumerate(items, 1)]
        before = dialogue[-2].state if len(dialogue) > 1 else Preferences()
        return Reply(
            "\n".join([self.config.wording.opening, *lines, self.config.wording.closing]),
            Action.RECOMMEND,
            items,
            suggestions=(Suggestion("Wool", (Topic("wool"),)),),
            state=before.after(said.events or [Topic(said.text[:40])]),
            trace=Trace(
                actions=(
                    Weighed("recommend", 0.75, chosen=True, prior=0.25, visits=1200),
                    Weighed("ask category", 0.5, prior=0.75, visits=80),
                ),
                queries=(Weighed("as said", 0.125, chosen=True),),
                notes=("Nothing was ruled out.",),
            ),
        )
