"""Whose code a frame is, and what it is called."""

import pytest

from l0sim.core.authorship import is_library_header, is_users_module, is_users_script
from l0sim.native.symbols import short_name


@pytest.mark.parametrize(
    ("path", "is_a_librarys"),
    [
        ("/x/bin/compiler/../../include/sycl/queue.hpp", True),
        ("include/sycl/queue.hpp", True),
        ("/x/dpl/2022.9/include/oneapi/dpl/pstl/glue_algorithm_impl.h", True),
        ("/x/include/oneapi/mkl/blas.hpp", True),
        ("/x/lib/gcc/x86_64-conda-linux-gnu/14.3.0/include/c++/bits/stl_algobase.h", True),
        ("/x/sysroot/usr/include/bits/string_fortified.h", True),
        ("/x/lib/clang/21/include/avxintrin.h", True),
        ("/home/me/oneapi/sycl/include/solver.hpp", False),
        ("/home/me/c++/main.cpp", False),
    ],
)
def test_a_header_is_a_librarys_by_its_folder(path, is_a_librarys):
    assert is_library_header(path) == is_a_librarys


def test_a_projects_own_folder_named_sycl_or_dpnp_is_the_users(tmp_path):
    for owner in "mine", "theirs":
        (tmp_path / owner / "include/sycl").mkdir(parents=True)
        (tmp_path / owner / "dpnp").mkdir()
    (tmp_path / "theirs/include/sycl/sycl.hpp").touch()
    (tmp_path / "theirs/dpnp/__init__.py").touch()
    for owner, is_users in ("mine", True), ("theirs", False):
        assert is_library_header(f"{tmp_path}/{owner}/include/sycl/queue.hpp") != is_users
        assert is_users_script(f"{tmp_path}/{owner}/dpnp/sort.py") == is_users


def test_an_installers_launcher_is_not_the_users_script(tmp_path):
    for folder in "venv/bin", "home/bin":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "venv/bin/python3").touch()
    assert not is_users_script(f"{tmp_path}/venv/bin/pytest")
    assert is_users_script(f"{tmp_path}/home/bin/solve")


@pytest.mark.parametrize(
    ("path", "is_users"),
    [
        ("/home/me/libsycl_kernels.so", True),
        ("/home/me/python_bindings.so", True),
        ("/x/lib/libsycl.so.8.0.0", False),
        ("/x/lib/libmkl_sycl_blas.so.5", False),
        ("/x/venv/bin/python", False),
        ("/usr/lib/x86_64-linux-gnu/libz.so.1", False),
        ("/x/lib/python3.12/site-packages/numpy/_core/_multiarray_umath.so", False),
    ],
)
def test_a_module_is_the_users_unless_it_is_known_or_installed(path, is_users):
    assert is_users_module(path) == is_users


@pytest.mark.parametrize(
    ("whole", "short"),
    [
        ("void a::b<std::vector<int>, 3>::run<float (*)(int)>(int) const", "a::b::run"),
        (
            "main::{lambda(sycl::handler&)#1}::operator()(sycl::handler&) const",
            "main::{lambda#1}::operator()",
        ),
        ("(anonymous namespace)::step(int) [clone .cold]", "step"),
        ("std::ostream& operator<<(std::ostream&, grid<2> const&)", "operator<<"),
        ("operator new(unsigned long)", "operator new"),
        ("??", ""),
    ],
)
def test_a_name_loses_its_types(whole, short):
    assert short_name(whole) == short
