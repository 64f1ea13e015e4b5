import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IdentifyRequest(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class IdentifyReply(_message.Message):
    __slots__ = ("caller",)
    CALLER_FIELD_NUMBER: _ClassVar[int]
    caller: Caller
    def __init__(self, caller: _Optional[_Union[Caller, _Mapping]] = ...) -> None: ...

class Caller(_message.Message):
    __slots__ = ("name", "role")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: str
    def __init__(self, name: _Optional[str] = ..., role: _Optional[str] = ...) -> None: ...

class HeadsRequest(_message.Message):
    __slots__ = ("known_revision",)
    KNOWN_REVISION_FIELD_NUMBER: _ClassVar[int]
    known_revision: str
    def __init__(self, known_revision: _Optional[str] = ...) -> None: ...

class HeadsReply(_message.Message):
    __slots__ = ("revision", "heads")
    class HeadsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    REVISION_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    revision: str
    heads: _containers.ScalarMap[str, bytes]
    def __init__(self, revision: _Optional[str] = ..., heads: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class DecideRequest(_message.Message):
    __slots__ = ("camera", "sighting")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    camera: str
    sighting: Sighting
    def __init__(self, camera: _Optional[str] = ..., sighting: _Optional[_Union[Sighting, _Mapping]] = ...) -> None: ...

class Vehicle(_message.Message):
    __slots__ = ("box", "score", "type")
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    box: _containers.RepeatedScalarFieldContainer[int]
    score: float
    type: str
    def __init__(self, box: _Optional[_Iterable[int]] = ..., score: _Optional[float] = ..., type: _Optional[str] = ...) -> None: ...

class Character(_message.Message):
    __slots__ = ("chances",)
    class ChancesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    CHANCES_FIELD_NUMBER: _ClassVar[int]
    chances: _containers.ScalarMap[str, float]
    def __init__(self, chances: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Plate(_message.Message):
    __slots__ = ("text", "score", "box", "characters")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    text: str
    score: float
    box: _containers.RepeatedScalarFieldContainer[int]
    characters: _containers.RepeatedCompositeFieldContainer[Character]
    def __init__(self, text: _Optional[str] = ..., score: _Optional[float] = ..., box: _Optional[_Iterable[int]] = ..., characters: _Optional[_Iterable[_Union[Character, _Mapping]]] = ...) -> None: ...

class Windshield(_message.Message):
    __slots__ = ("box",)
    BOX_FIELD_NUMBER: _ClassVar[int]
    box: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, box: _Optional[_Iterable[int]] = ...) -> None: ...

class Sticker(_message.Message):
    __slots__ = ("box", "score")
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    box: _containers.RepeatedScalarFieldContainer[int]
    score: float
    def __init__(self, box: _Optional[_Iterable[int]] = ..., score: _Optional[float] = ...) -> None: ...

class Permit(_message.Message):
    __slots__ = ("design", "score", "box")
    DESIGN_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    design: str
    score: float
    box: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, design: _Optional[str] = ..., score: _Optional[float] = ..., box: _Optional[_Iterable[int]] = ...) -> None: ...

class MakeModel(_message.Message):
    __slots__ = ("make", "model", "score")
    MAKE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    make: str
    model: str
    score: float
    def __init__(self, make: _Optional[str] = ..., model: _Optional[str] = ..., score: _Optional[float] = ...) -> None: ...

class Looks(_message.Message):
    __slots__ = ("candidates",)
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedCompositeFieldContainer[MakeModel]
    def __init__(self, candidates: _Optional[_Iterable[_Union[MakeModel, _Mapping]]] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("vehicle", "plate", "windshield", "stickers", "permits", "looks", "unanswered")
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    WINDSHIELD_FIELD_NUMBER: _ClassVar[int]
    STICKERS_FIELD_NUMBER: _ClassVar[int]
    PERMITS_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    UNANSWERED_FIELD_NUMBER: _ClassVar[int]
    vehicle: Vehicle
    plate: Plate
    windshield: Windshield
    stickers: _containers.RepeatedCompositeFieldContainer[Sticker]
    permits: _containers.RepeatedCompositeFieldContainer[Permit]
    looks: Looks
    unanswered: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, vehicle: _Optional[_Union[Vehicle, _Mapping]] = ..., plate: _Optional[_Union[Plate, _Mapping]] = ..., windshield: _Optional[_Union[Windshield, _Mapping]] = ..., stickers: _Optional[_Iterable[_Union[Sticker, _Mapping]]] = ..., permits: _Optional[_Iterable[_Union[Permit, _Mapping]]] = ..., looks: _Optional[_Union[Looks, _Mapping]] = ..., unanswered: _Optional[_Iterable[str]] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("outcome", "reasons", "checks", "registration", "vehicle", "plate", "stickers", "permit", "make_model", "id", "camera", "time")
    class ChecksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    REGISTRATION_FIELD_NUMBER: _ClassVar[int]
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    PLATE_FIELD_NUMBER: _ClassVar[int]
    STICKERS_FIELD_NUMBER: _ClassVar[int]
    PERMIT_FIELD_NUMBER: _ClassVar[int]
    MAKE_MODEL_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    reasons: _containers.RepeatedScalarFieldContainer[str]
    checks: _containers.ScalarMap[str, str]
    registration: str
    vehicle: Vehicle
    plate: Plate
    stickers: _containers.RepeatedCompositeFieldContainer[Sticker]
    permit: Permit
    make_model: MakeModel
    id: str
    camera: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, outcome: _Optional[str] = ..., reasons: _Optional[_Iterable[str]] = ..., checks: _Optional[_Mapping[str, str]] = ..., registration: _Optional[str] = ..., vehicle: _Optional[_Union[Vehicle, _Mapping]] = ..., plate: _Optional[_Union[Plate, _Mapping]] = ..., stickers: _Optional[_Iterable[_Union[Sticker, _Mapping]]] = ..., permit: _Optional[_Union[Permit, _Mapping]] = ..., make_model: _Optional[_Union[MakeModel, _Mapping]] = ..., id: _Optional[str] = ..., camera: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
