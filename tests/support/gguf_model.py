"""Converts SmolLM2 for llama.cpp, whose package has no converter: `gguf_model.py MODEL_FOLDER OUTPUT`. See .ci/llama."""

import json
import sys
from pathlib import Path

import gguf
import numpy
import safetensors

QUANTISATION = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        assert tensor["dtype"] == "BF16", source
        name = names.get_name(source, try_suffixes=[".weight"])
        values = gguf.dequantize(numpy.frombuffer(tensor["data"], numpy.uint8), gguf.GGMLQuantizationType.BF16)
        values = values.reshape(tensor["shape"])
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            # Rotary embedding pairs row i of a head with row i + half in transformers, and with its neighbour in llama.cpp.
            order = numpy.arange(head_size).reshape(2, -1).T.ravel()
            values = values[(numpy.arange(0, len(values), head_size)[:, None] + order).ravel()]
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            writer.add_tensor(name, gguf.quantize(values, QUANTISATION), raw_dtype=QUANTISATION)


def convert(folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
