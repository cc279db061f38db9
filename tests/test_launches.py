from collections import Counter

from experiments.bench.launches import Cost, read_costs

PROGRAM = """
%check (p: s32[]) -> pred[] {
  ROOT %less = pred[] fusion(%p), kind=kLoop
}
%inner (p: s32[]) -> s32[] {
  %a = s32[] fusion(%p), kind=kLoop
  ROOT %b = s32[] copy(%a)
}
%outer (p: s32[]) -> s32[] {
  %free = s32[] bitcast(%p)
  ROOT %w = s32[] while(%free), condition=%check, body=%inner, backend_config={"known_trip_count":{"n":"3"}}
}
ENTRY %main (p: s32[]) -> s32[] {
  %first = s32[] custom-call(%p)
  ROOT %w = s32[] while(%first), condition=%check, body=%outer, metadata={op_name="jit(f)/loop0_/while"}
}
"""


def test_only_a_loop_of_unknown_length_waits_for_the_host():
    assert read_costs(PROGRAM, Counter({0: 5}), ["blocks"]) == [
        Cost("outside the loops", steps=1, kernels=1, waits=0),
        Cost("blocks", steps=5, kernels=5, waits=5),
        Cost("XLA's own", steps=15, kernels=45, waits=0),
    ]
