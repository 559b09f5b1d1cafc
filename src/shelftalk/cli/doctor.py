"""`shelftalk doctor`."""

from shelftalk.cli import llm_options, options
from shelftalk.cli.output import printable
from shelftalk.errors import ShelftalkError


def doctor(
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    llm_assignments: llm_options.Assignments = None,
    encoder: options.EncoderOption = None,
) -> None:
    """Check the cache and the encoder, and see what a model's server supports.

    \b
    Examples:
      shelftalk doctor
      shelftalk doctor --llm llama3.2 --base-url http://localhost:11434/v1
    """
    from shelftalk.app.checkup import check_up
    from shelftalk.app.language_models import FOR_CHAT
    from shelftalk.retrieval import DEFAULT_ENCODER

    defaults = {**FOR_CHAT, "quote_errors": True}
    chosen = llm_options.settings(model, defaults, llm_assignments, base_url=base_url)
    problems = []
    for finding in check_up(encoder or DEFAULT_ENCODER, chosen):
        text = finding.text if finding.sound else "failed"
        print(printable(f"{finding.subject:<16}{text}"), flush=True)
        if not finding.sound:
            problems.append(finding.text)
    if problems:
        raise ShelftalkError(" ".join(problems))
