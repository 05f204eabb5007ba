"""What the CNC of a drill-saw line is told about its machine. Lengths are mm, as in its programs."""

from math import radians, tan
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Positive = Annotated[float, Field(gt=0, le=1e6)]
NotNegative = Annotated[float, Field(ge=0, le=1e6)]
NotPositive = Annotated[float, Field(ge=-1e6, le=0)]


class LineData(BaseModel):
    """Positions are along the line, from the saw's pivot towards the infeed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    type: Literal["drill-saw"]

    drill_x: Positive
    barrier_x: Positive
    source_x: Positive
    kerf: Positive
    max_mitre: Annotated[float, Field(ge=0, le=80)] = 65.0
    max_height: Positive = 1000.0
    max_width: Positive = 450.0
    max_length: Positive = 18000.0
    min_size: Positive = 20.0  # of a section's height and width
    min_thickness: Positive = 2.0
    grip: Positive = 560.0  # of a bar's tail that neither saw nor drills can reach
    gripper_width: Positive = 1160.0  # which a swivelled blade must clear
    short_piece: Positive = 1800.0  # anything with a shorter edge is lifted off instead of being run out

    # The units that a line may lack. The CNC touches the signals of those alone that it is told of.
    reach: tuple[NotPositive, NotNegative] = (0.0, 0.0)  # the spindles' own travel along x, from drill_x
    multitasking: bool = False
    measuring: bool = False
    probing: bool = False
    infeed_transfer: bool = False
    outfeed_transfer: bool = False
    pusher: bool = False
    guarded: bool = False
    supervised: bool = False

    probe_length: Positive = 30.0  # by which a probe stands out beyond the tool's tip
    store_x: Positive = 4300.0  # of the leading ends of the bars in the queue
    strands_x: tuple[Positive, ...] = ()  # where the infeed's cross transfer rises between the rollers
    handover_y: Positive = 1550.0  # where the queue ends, and the cross transfer takes a bar over
    queue_length: Positive = 1100.0  # from the queue's stop to where the store lays a bar
    gauge_distance: Positive = 1100.0  # from there on to the sensor that measures the bar's height
    runout_x: Annotated[float, Field(ge=-1e6, lt=0)] = -2500.0  # of the barrier that a long piece must pass
    pusher_span: tuple[NotPositive, Annotated[float, Field(ge=800, le=1e6)]] = (-2300.0, 900.0)  # along x
    pusher_height: Positive = 60.0

    stock_lengths: Annotated[tuple[Positive, ...], Field(min_length=1)] = (6000.0, 12000.0, 15000.0, 18000.0)
    min_stock: Positive = 2000.0
    max_stock: Positive = 21500.0
    trim: NotNegative = 0.0  # sawn off the leading end of each bar
    min_scrap: Positive = 30.0

    feed_speed: Positive = 500.0
    feed_acceleration: Positive = 500.0
    roller_speed: Positive = 500.0
    chain_speed: Positive = 300.0
    chain_acceleration: Positive = 1000.0  # as their drives are set
    rapid_speed: Positive = 400.0  # of drills and saw
    rapid_acceleration: Positive = 1500.0
    drill_feed: Positive = 8.0
    mill_feed: Positive = 12.0
    saw_rate: Positive = 400.0  # mm² of section a second
    max_saw_feed: Positive = 20.0

    full_pressure_area: Positive = 25000.0  # mm² of section; the clamps' force goes down in proportion below it
    min_pressure: Annotated[float, Field(gt=0, le=1)] = 0.08

    hole_tolerance: Positive = 0.5
    length_tolerance: Positive = 1.0

    @property
    def has_x_axes(self) -> bool:
        return any(self.reach)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.max_height * tan(radians(self.max_mitre)) < self.drill_x < self.barrier_x < self.source_x:
            raise ValueError("drill_x must lie beyond the widest mitre, barrier_x beyond that, and source_x last")
        if self.infeed_transfer and self.store_x <= self.barrier_x:
            raise ValueError("with infeed_transfer, store_x must lie beyond barrier_x")
        return self
