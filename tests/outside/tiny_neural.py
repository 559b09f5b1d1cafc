"""Tiny random backbones of the published architectures, and options that train in seconds."""

import atexit
import csv
import shutil
import tempfile
from functools import cache
from pathlib import Path

WIDTH, WORDS = 32, 1200
_COMMON = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2}
_FULL = {**_COMMON, "intermediate_size": 2 * WIDTH, "max_position_embeddings": 1026}
_BART = {"d_model": WIDTH, "encoder_ffn_dim": WIDTH, "decoder_ffn_dim": WIDTH}
_BART |= {"encoder_layers": 1, "encoder_attention_heads": 2}
_BART |= {"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_start_token_id": 2}
_T5 = {"d_model": WIDTH, "d_kv": 16, "d_ff": WIDTH, "num_layers": 1, "num_heads": 2}
SHAPES = {
    "gpt2": ("AutoModelForCausalLM", _COMMON),
    "gpt_neox": ("AutoModelForCausalLM", _FULL),
    "llama": ("AutoModelForCausalLM", {**_FULL, "num_key_value_heads": 1}),
    "mistral": ("AutoModelForCausalLM", {**_FULL, "num_key_value_heads": 1}),
    "bert": ("AutoModel", _FULL),
    "roberta": ("AutoModel", _FULL),
    "distilbert": ("AutoModel", {"dim": WIDTH, "n_layers": 2, "n_heads": 2, "hidden_dim": WIDTH}),
    "bart": ("AutoModelForSeq2SeqLM", _BART),
    "t5": ("AutoModelForSeq2SeqLM", {**_T5, "decoder_start_token_id": 1}),
}


def quick(method):
    """The options with which a method learns the planted pattern of the contract suite."""
    return QUICK[method]() if method in QUICK else None


# By method, a function that gives its options, so that a backbone is made only when needed.
QUICK = {}
QUICK["kbrd"] = QUICK["kgsf"] = lambda: {
    "size": 16,
    "min_items": 10,
    "recommend": {"epochs": 1, "batch": 64, "rate": 0.05, "least_steps": 30, "checks": 1},
}
QUICK["unicrs"] = lambda: {
    "backbone": {"name": tiny("gpt_neox")},
    "encoder": {"name": tiny("bert")},
    "min_items": 10,
    "entity_size": 16,
    "context": 2,
    "dropout": 0,
    "table_pace": 30,
    "pretrain": {"epochs": 0.1, "batch": 32, "least_steps": 0},
    "generate": {"epochs": 1, "batch": 32, "rate": 0.03, "least_steps": 0, "checks": 1},
    "recommend": {"epochs": 4, "batch": 48, "rate": 0.003, "least_steps": 0, "checks": 1},
    "decoding": {"drafts": 2, "longest": 6},
}
QUICK["ecr"] = lambda: {
    key: value for key, value in quick("unicrs").items() if key not in ("generate", "decoding")
}
QUICK["pecrs"] = lambda: {
    "backbone": {"name": tiny("gpt_neox"), "layers": 1},
    "item_tokens": 6,
    "item_size": 32,
    "retrieval_temperature": 4,
    "shortlist": 12,
    "dropout": 0,
    "joint": {"epochs": 1, "batch": 16, "rate": 0.01, "least_steps": 50, "checks": 1},
    "decoding": {"drafts": 2, "longest": 8},
}
QUICK["mese"] = lambda: {**quick("pecrs"), "encoder": {"name": tiny("bert")}}
QUICK["barcor"] = lambda: {
    "backbone": {"name": tiny("t5")},
    "width": WIDTH,
    "min_items": 10,
    "entity_size": 16,
    "context": 2,
    "dropout": 0,
    "most_replies": 40,
    # A faster rate stalls for some seeds.
    "joint": {"epochs": 1, "batch": 48, "rate": 0.004, "least_steps": 150, "checks": 1},
    "decoding": {"drafts": 2, "longest": 6},
}
QUICK["reficr"] = lambda: {
    "backbone": {"name": tiny("gpt_neox"), "layers": 1},
    "context": 2,
    "item_tokens": 4,
    "precedents": 64,
    "reply_context": 2,
    "dropout": 0,
    "table_pace": 10,
    "tune": {"epochs": 1, "batch": 48, "rate": 0.003, "least_steps": 50, "checks": 1},
    "decoding": {"drafts": 2, "longest": 6},
}


@cache
def tiny(architecture, seed=0):
    """The folder of a random model."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    family, sizes = SHAPES[architecture]
    special = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    shape = transformers.AutoConfig.for_model(architecture, vocab_size=WORDS, **special, **sizes)
    folder = Path(tempfile.mkdtemp(prefix=f"tiny-{architecture}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        getattr(transformers, family).from_config(shape).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=_tokenizer(), bos_token="<s>", pad_token="<pad>", eos_token="</s>"
    ).save_pretrained(folder)
    return str(folder)


@cache
def _tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    from shelftalk.datasets import starter_catalog

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    with Path(starter_catalog()).open(encoding="utf-8") as file:
        texts = [" ".join(row) for row in csv.reader(file)]
    trainer = trainers.BpeTrainer(
        vocab_size=WORDS,
        special_tokens=["<s>", "<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([*texts, *[" I loved Try something like you"] * 100], trainer)
    return tokenizer
