//! The table of operators.

/// Code that is compiled anew for each operator, without a choice among them in its inner loop.
pub trait OperatorVisitor {
    /// Runs for `Operator::ALL[INDEX]`.
    fn visit<const INDEX: usize>(self);
}

macro_rules! operators {
    ($($(#[$doc:meta])* $variant:ident: $name:literal, $symbol:literal, $arity:literal, $rational:literal;)*) => {
        /// An operation on real numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum Operator {
            $($(#[$doc])* $variant,)*
        }

        impl Operator {
            /// Every operator.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Calls `visitor` with the operator as a constant, so that the code inside is compiled once for each.
            #[inline(always)]
            pub fn specialise(self, visitor: impl OperatorVisitor) {
                match self { $(Self::$variant => visitor.visit::<{ Self::$variant as usize }>(),)* }
            }

            /// The name of the adapter function that implements it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its spelling in FPCore and in queries.
            pub const fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol,)* }
            }

            /// The number of operands.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            /// Whether rational operands always give a rational result.
            pub const fn is_rational(self) -> bool {
                match self { $(Self::$variant => $rational,)* }
            }
        }
    };
}

operators! {
    // variant: name, symbol, arity, rational;
    /// `x + y`
    Add: "add", "+", 2, true;
    /// `x - y`
    Sub: "sub", "-", 2, true;
    /// `x * y`
    Mul: "mul", "*", 2, true;
    /// `x / y`, for `y != 0`.
    Div: "div", "/", 2, true;
    /// `-x`
    Neg: "neg", "-", 1, true;
    /// `|x|`
    Fabs: "fabs", "fabs", 1, true;
    /// The square root, for `x >= 0`.
    Sqrt: "sqrt", "sqrt", 1, false;
    /// `e^x`
    Exp: "exp", "exp", 1, false;
    /// The natural logarithm, for `x > 0`.
    Log: "log", "log", 1, false;
    /// The sine.
    Sin: "sin", "sin", 1, false;
    /// The cosine.
    Cos: "cos", "cos", 1, false;
    /// The tangent, away from its poles.
    Tan: "tan", "tan", 1, false;
    /// The arctangent.
    Atan: "atan", "atan", 1, false;
    /// `x^y` on IEEE 1788's domain: `x > 0`, or `x = 0` and `y > 0`.
    Pow: "pow", "pow", 2, false;
    /// `x^n` for an integer literal `n`, and `x != 0` if `n < 0`. Interval libraries keep this apart from `pow`,
    /// which refuses a negative base.
    Pown: "pown", "pow", 2, true;
}

impl Operator {
    /// The operator that `symbol`, in any letter case, means when it has `arity` operands.
    pub fn from_symbol(symbol: &str, arity: usize) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|operator| operator.arity() == arity && operator.symbol().eq_ignore_ascii_case(symbol))
    }

    /// Whether it is written between its two operands.
    pub const fn is_infix(self) -> bool {
        matches!(self, Self::Add | Self::Sub | Self::Mul | Self::Div)
    }
}
