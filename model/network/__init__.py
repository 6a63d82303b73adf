"""The transformer and its runtimes. `TypomineModel` is imported when first used, since a scan needs no torch."""


def __getattr__(name: str) -> object:
    if name != "TypomineModel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from typomine.model.network.transformer import TypomineModel

    return TypomineModel
