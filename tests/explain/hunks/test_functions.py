import pytest

from firstbad.explain.hunks.functions import enclosing


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class Cart:\n    def a(): ...\n    async def total(\n        x,\n    ):\n        if x:"
         "\n            y", "Cart.total"),
        ("def f():\n    pass\n\nLIMIT = 3", ""),
        ("export const total = async (a) => {\n  if (a) {\n    b", "total"),
        ("class Cart {\n  static total(a: X): number {\n    for (x of a) {\n      b", "Cart.total"),
        ("func (c *Cart) Total(a int) int {\n\tswitch a {\n\t\tb", "Cart.Total"),
        ("impl<T> Sum for Cart<T> {\n    pub(crate) fn total(&self) -> u8 {\n        b", "Cart.total"),
        ("public class Cart {\n  public int total(int a) throws X {\n    b", "Cart.total"),
    ],
)  # fmt: skip
def test_the_function_around_a_line(source, name):
    lines = source.split("\n")
    assert enclosing(lines, len(lines) - 1) == name
