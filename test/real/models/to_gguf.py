"""Usage: to_gguf.py MODEL FILE

Downloads a small Llama or BERT model from Hugging Face and writes it in llama.cpp's format. llama.cpp's own converter
needs PyTorch, which is many times the size of these models.
"""

import json
import sys
from pathlib import Path
from typing import Callable

import gguf
import ml_dtypes  # noqa: F401 (Importing it lets NumPy read bfloat16.)
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

Tensor = NDArray[np.float32]


class Model:
    def __init__(self, name: str) -> None:
        self.config = json.loads(Path(hf_hub_download(name, "config.json")).read_bytes())
        self.tokenizer = json.loads(Path(hf_hub_download(name, "tokenizer.json")).read_bytes())
        self.tokenizer_config = json.loads(Path(hf_hub_download(name, "tokenizer_config.json")).read_bytes())
        self.weights = load_file(hf_hub_download(name, "model.safetensors"))
        self.vocabulary: dict[str, int] = self.tokenizer["model"]["vocab"]


def add_tokens(writer: gguf.GGUFWriter, model: Model, spell: Callable[[str], str] = str) -> None:
    special = {token["content"] for token in model.tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(model.vocabulary, key=model.vocabulary.__getitem__)
    writer.add_token_list([token if token in special else spell(token) for token in tokens])
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])


def interleave_rotary_pairs(weight: Tensor, heads: int) -> Tensor:
    """Transformers pairs each row of a head's first half with one of its second half; llama.cpp pairs neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def add_llama(writer: gguf.GGUFWriter, model: Model) -> None:
    config = model.config
    writer.add_vocab_size(config["vocab_size"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    add_tokens(writer, model)
    writer.add_token_merges(model.tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(model.tokenizer_config["chat_template"])

    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in model.weights.items():
        weight = stored.astype(np.float32)
        if name.endswith("q_proj.weight"):
            weight = interleave_rotary_pairs(weight, config["num_attention_heads"])
        if name.endswith("k_proj.weight"):
            weight = interleave_rotary_pairs(weight, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weight, kind), raw_dtype=kind)


def add_bert(writer: gguf.GGUFWriter, model: Model) -> None:
    config = model.config
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)

    writer.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word; llama.cpp marks those that start one.
    add_tokens(writer, model, lambda token: token[2:] if token.startswith("##") else f"\u2581{token}")
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(model.vocabulary["[CLS]"])
    writer.add_sep_token_id(model.vocabulary["[SEP]"])
    writer.add_unk_token_id(model.vocabulary["[UNK]"])
    writer.add_pad_token_id(model.vocabulary["[PAD]"])

    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, weight in model.weights.items():
        # A sentence's embedding is the mean of its tokens', which uses neither of these.
        if not name.startswith(("pooler.", "embeddings.position_ids")):
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), weight)


def convert(name: str, path: str) -> None:
    model = Model(name)
    config = model.config
    writer = gguf.GGUFWriter(path, config["model_type"])
    writer.add_name(name)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    {"llama": add_llama, "bert": add_bert}[config["model_type"]](writer, model)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1], sys.argv[2])
