//! The operands of one operation.

use core::ops::Deref;

/// The most operands that an operator has.
pub(crate) const MAX_OPERANDS: usize = 3;

/// From one to [`MAX_OPERANDS`] things, as a slice that needs no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub struct Operands<T> {
    /// The last is repeated to the end.
    items: [T; MAX_OPERANDS],
    count: usize,
}

impl<T: Copy> Operands<T> {
    /// A copy of `items`.
    #[inline(always)]
    pub fn new(items: &[T]) -> Self {
        Self::from_fn(items.len(), |index| items[index])
    }

    /// So many, with `item` called once for each index.
    #[inline(always)]
    pub fn from_fn(count: usize, mut item: impl FnMut(usize) -> T) -> Self {
        assert!(
            (1..=MAX_OPERANDS).contains(&count),
            "an operator has from one to three operands"
        );
        let first = item(0);
        let second = if count > 1 { item(1) } else { first };
        let third = if count > 2 { item(2) } else { second };
        Self {
            items: [first, second, third],
            count,
        }
    }

    /// `convert` of each.
    #[inline(always)]
    pub fn map<U: Copy>(self, mut convert: impl FnMut(T) -> U) -> Operands<U> {
        Operands::from_fn(self.count, |index| convert(self.items[index]))
    }

    /// All, with the last repeated to the greatest length. That suits code that serves every
    /// operator.
    #[inline(always)]
    pub fn padded(self) -> [T; MAX_OPERANDS] {
        self.items
    }
}

impl<T: Copy> Operands<Option<T>> {
    /// All of them, unless one is missing.
    pub fn transpose(self) -> Option<Operands<T>> {
        let [first, second, third] = self.items;
        Some(Operands {
            items: [first?, second?, third?],
            count: self.count,
        })
    }
}

impl<T> Deref for Operands<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.count]
    }
}
