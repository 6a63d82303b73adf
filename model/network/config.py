"""The sizes of the networks."""

from transformers import PreTrainedConfig


class TypomineConfig(PreTrainedConfig):
    model_type = "typomine"

    buckets: int = 32768  # rows of the character table
    piece_size: int = 96
    word_size: int = 128
    hidden_size: int = 128
    num_hidden_layers: int = 3
    num_attention_heads: int = 4
    intermediate_size: int = 256
    screen_size: int = 96
    judge_size: int = 192
    gate_buckets: int = 32768
    gate_size: int = 64
    gate_layers: int = 3
    bidirectional: bool = False  # a model of format 1 has two causal towers, and no gate
