"""The one client for language models, on any server that follows OpenAI's protocol."""

from shelftalk.llm.client import connect
from shelftalk.llm.failures import LLMFailure, LLMStop
from shelftalk.llm.prompts import Prompts
from shelftalk.llm.protocol import LLM, Message
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.usage import Usage

__all__ = ["LLM", "LLMFailure", "LLMSettings", "LLMStop", "Message", "Prompts", "Usage", "connect"]
