"""Opening a backbone's weights and tokenizer. No code and no pickle is ever taken from a model."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from shelftalk.errors import ShelftalkError, needs_extra
from shelftalk.methods.neural.backbones.config import BackboneConfig

_DEPTHS = ("num_hidden_layers", "num_decoder_layers", "decoder_layers")


def load_backbone(config: BackboneConfig) -> tuple[Any, Any]:
    """The model, with its language head if it writes, and its tokenizer."""
    with needs_extra("neural"):
        import transformers

    with _quiet(transformers):
        try:
            try:
                model, tokenizer = _open(transformers, config, local=True)
            except Exception:
                if Path(config.name).is_dir():
                    raise
                print(f"Downloading the backbone {config.name}.", file=sys.stderr)
                model, tokenizer = _open(transformers, config, local=False)
        except Exception as error:
            # The hub's client and the readers of each file share no base class of errors.
            cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
            raise ShelftalkError(
                f"Cannot load the backbone {config.name}: {cause}. It must be a model with "
                "safetensors weights and a tokenizer, in a folder or on the Hugging Face Hub, "
                "whose first use needs the network. To train on another, give its name with --set."
            ) from None
    _choose_what_learns(model, config)
    return model, tokenizer


def _open(transformers: Any, config: BackboneConfig, local: bool) -> tuple[Any, Any]:
    safely = {"local_files_only": local, "trust_remote_code": False}
    shape = transformers.AutoConfig.from_pretrained(config.name, **safely)
    for depth in _DEPTHS:
        if config.layers and getattr(shape, depth, None):
            setattr(shape, depth, min(config.layers, getattr(shape, depth)))
    if kinds := getattr(shape, "layer_types", None):
        shape.layer_types = kinds[: shape.num_hidden_layers]
    for name, value in shape.to_dict().items():
        if not config.dropout and "drop" in name and isinstance(value, float):
            setattr(shape, name, 0.0)
    if shape.is_encoder_decoder:
        family = transformers.AutoModelForSeq2SeqLM
    elif type(shape) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        family = transformers.AutoModel
    else:
        family = transformers.AutoModelForCausalLM
    model = family.from_pretrained(
        config.name, config=shape, dtype=torch.float32, use_safetensors=True, **safely
    )
    # Unused here, and random where a checkpoint has none.
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    tokenizer = transformers.AutoTokenizer.from_pretrained(config.name, **safely)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer")
    return model, tokenizer


def _choose_what_learns(model: Any, config: BackboneConfig) -> None:
    model.requires_grad_(config.tuning == "all")
    if config.tuning != "lora":
        return
    with needs_extra("neural"):
        import peft
    adapters = peft.LoraConfig(
        r=config.lora_rank,
        lora_alpha=config.lora_alpha,
        lora_dropout=config.lora_dropout,
        target_modules="all-linear",
        fan_in_fan_out=model.config.model_type == "gpt2",
    )
    peft.inject_adapter_in_model(adapters, model)


@contextmanager
def _quiet(transformers: Any) -> Iterator[None]:
    """It would list every weight of the layers that are left out on purpose."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
