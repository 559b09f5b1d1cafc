"""The least that a chat with embeddings can cost, with nothing of shelftalk's imported.

    floor.py MODEL TOKENIZER ROWS

Prints a line once the encoder is loaded. Then, for each line of input, prints the seconds taken to
encode it and to scan ROWS vectors.
"""

import sys
from time import perf_counter

import numpy as np
import onnxruntime
from tokenizers import Tokenizer


def main(model: str, tokenizer_file: str, rows: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    print("loaded", flush=True)

    width = session.get_outputs()[0].shape[-1]
    vectors = np.random.default_rng(0).standard_normal((int(rows), width), np.float32)
    for line in sys.stdin:
        start = perf_counter()
        ids = np.array([tokenizer.encode(line).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        states = session.run(None, feed)[0]
        (vectors @ states[0].mean(axis=0)).argmax()
        print(perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
