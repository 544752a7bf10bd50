"""The public names and their parameters. A release may add to these, and never change them."""

import inspect
import pickle

import ferry

PUBLIC = """
ArrayReducer(out, /, *, reducer='sum')
Error
Kernel
KernelError
Random(seed, stream, /)
Random.below(self, bound, /)
Random.bits(self)
Random.normal(self)
Random.uniform(self)
Scratch(shape, dtype='float64', *, large=False)
SpaceError
Team
Team.barrier(self)
Team.broadcast(self, value, rank, /)
Team.range(self, *bounds)
Team.rank
Team.reduce(self, terms, /, *, reducer='sum')
Team.scan(self, terms, /, *, out, inclusive=True, reducer='sum')
Team.size
View(shape, dtype='float64', *, space=None, label='ferry.View')
View.dtype
View.shape
View.space
View.to_numpy(self)
atomic_add(array, index, value, /)
atomic_and(array, index, value, /)
atomic_compare_exchange(array, index, expected, desired, /)
atomic_exchange(array, index, value, /)
atomic_max(array, index, value, /)
atomic_min(array, index, value, /)
atomic_or(array, index, value, /)
atomic_sub(array, index, value, /)
atomic_xor(array, index, value, /)
bin_sort(order, starts, bins)
compile_for(*architectures)
copy(destination, source)
debug()
default_space()
fence(space=None)
fuse()
gather(out, values, indices)
histogram(counts, samples, lower, upper)
kernel(function, /)
lower_bound(positions, ordered, values)
parallel_for(ranges, kernel, /, *arguments, space=None)
parallel_reduce(ranges, kernel, /, *arguments, reducer='sum', space=None)
parallel_scan(indices, kernel, /, *arguments, out, inclusive=True, reducer='sum', space=None)
parallel_teams(ranges, kernel, /, *arguments, team_size=0, reducer=(), space=None)
partition(out, values, flags)
record_sources()
reduce_by_key(run_keys, results, keys, values, *, reducer='sum')
reverse(out, values)
scan(out, values, *, inclusive=True, reducer='sum', keys=None)
scatter(out, values, indices)
select(out, values, flags)
sort(keys, values=None)
transpose(out, values)
unique(out, values)
upper_bound(positions, ordered, values)
"""
MADE_BY_FERRY = (ferry.Error, ferry.Kernel, ferry.KernelError, ferry.SpaceError, ferry.Team)


def public(owner):
    return {name: x for name, x in sorted(vars(owner).items()) if not name.startswith("_")}


def describe(name, item):
    if not callable(item) or item in MADE_BY_FERRY:
        return name
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values()
    ]
    return f"{name}{inspect.Signature(parameters)}"


def test_the_public_names_are_these():
    found = []
    for name, item in public(ferry).items():
        members = public(item) if isinstance(item, type) else {}
        found += [describe(name, item), *(describe(f"{name}.{n}", x) for n, x in members.items())]
        assert all(x.__doc__ for x in [item, *members.values()]), name
    assert found == PUBLIC.strip().splitlines()
    assert ferry.__all__ == list(public(ferry))


def test_objects_have_no_other_attributes():
    view = ferry.View(1)
    for item in [view, ferry.ArrayReducer(view), ferry.Scratch(1), ferry.Random(1, 2)]:
        assert not public(item)
    assert not public(ferry.kernel(public))


def test_the_version_has_three_numbers():
    major, _, _ = map(int, ferry.__version__.split("."))
    assert major >= 1


def test_a_pickle_names_no_private_module():
    assert b"ferry._" not in pickle.dumps(ferry.SpaceError("no GPU"))
