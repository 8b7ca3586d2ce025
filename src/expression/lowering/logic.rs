//! Conditions: as steps whose value is 0 or 1, and in a precondition with their comparisons kept
//! apart.

use super::{Lower, Lowering, MAX_STEPS, Negation, call};
use crate::{
    expression::{
        Condition, Control, ControlKind, Relation,
        scope::Type,
        sexpr::{Node, OffsetError},
    },
    operator::Operator,
};

impl<'a> Lowering<'a> {
    /// The step of `(not node)`.
    pub(super) fn negated(&mut self, node: &Node<'a>) -> Result<usize, OffsetError> {
        match self.negation {
            Negation::Opposite => self.opposite(node),
            Negation::Inward => self.visit(node, Self::negated, Self::negated_inwardly),
        }
    }

    fn opposite(&mut self, node: &Node<'a>) -> Result<usize, OffsetError> {
        let condition = self.truth(node)?;
        self.open(node, Vec::new())?;
        let outcomes = [false, true].map(|holds| self.scope.truth(holds).0);
        Ok(self.scope.close_if(condition, outcomes))
    }

    fn negated_inwardly(&mut self, node: &Node<'a>) -> Result<usize, OffsetError> {
        if let Some(step) = node
            .atom()
            .and_then(|name| self.scope.look_up_negation(name))
        {
            return Ok(step);
        }
        let (symbol, arguments) = symbol_and_arguments(node);
        match (symbol.as_str(), Relation::from_symbol(&symbol), arguments) {
            ("not", _, [argument]) => self.truth(argument),
            ("and" | "or", ..) => self.connect_all(node, symbol == "or", arguments, Self::negated),
            ("if", _, [condition, yes, no]) => {
                let condition = self.truth(condition)?;
                self.open(node, Vec::new())?;
                let outcomes = [self.negated(yes)?, self.negated(no)?];
                Ok(self.scope.close_if(condition, outcomes))
            }
            (_, Some(relation), _) => self.test(node, relation, arguments, true),
            _ => self.opposite(node),
        }
    }

    /// The conjunction or disjunction of `parts`.
    pub(super) fn connect_all(
        &mut self,
        node: &Node,
        is_conjunction: bool,
        parts: &[Node<'a>],
        lower: Lower<'a, usize>,
    ) -> Result<usize, OffsetError> {
        let Some((first, rest)) = parts.split_first() else {
            return Ok(self.scope.truth(is_conjunction).0);
        };
        let mut so_far = lower(self, first)?;
        for part in rest {
            so_far = self.connect(node, is_conjunction, so_far, |this| lower(this, part))?;
        }
        Ok(so_far)
    }

    /// The conjunction or disjunction of `first` and `second`, which is evaluated only if `first`
    /// leaves it open.
    fn connect(
        &mut self,
        node: &Node,
        is_conjunction: bool,
        first: usize,
        second: impl FnOnce(&mut Self) -> Result<usize, OffsetError>,
    ) -> Result<usize, OffsetError> {
        self.open(node, Vec::new())?;
        let second = second(self)?;
        let (settled, _) = self.scope.truth(!is_conjunction);
        let outcomes = if is_conjunction {
            [second, settled]
        } else {
            [settled, second]
        };
        Ok(self.scope.close_if(first, outcomes))
    }

    /// The pairs that a comparison is about: `(< a b c)` compares neighbours, while `(!= a b c)`
    /// says that all differ.
    fn pairs(
        &mut self,
        node: &Node,
        relation: Relation,
        arguments: &[Node<'a>],
    ) -> Result<Vec<[usize; 2]>, OffsetError> {
        let reach = if relation == Relation::NotEqual {
            arguments.len()
        } else {
            1
        };
        if arguments.len() < 2 || arguments.len() * reach > MAX_STEPS {
            return Err(node.error(format!(
                "a comparison takes two or more numbers, and at most {MAX_STEPS} pairs"
            )));
        }
        self.count(node, 4 * (arguments.len() - 1) * reach)?;
        let values = arguments
            .iter()
            .map(|argument| self.number(argument))
            .collect::<Result<Vec<_>, _>>()?;
        let mut pairs = Vec::new();
        for (index, &left) in values.iter().enumerate() {
            for &right in values[index + 1..].iter().take(reach) {
                pairs.push([left, right]);
            }
        }
        Ok(pairs)
    }

    /// The step of a comparison, or of its negation.
    pub(super) fn test(
        &mut self,
        node: &Node,
        relation: Relation,
        arguments: &[Node<'a>],
        is_negated: bool,
    ) -> Result<usize, OffsetError> {
        /// No atom has a space, so this hides no name.
        const PART: &str = " part";
        let kind = ControlKind::Test(if is_negated {
            relation.negated()
        } else {
            relation
        });
        let mut all = None;
        for pair in self.pairs(node, relation, arguments)? {
            let test = self.scope.builder().control(Control {
                kind,
                arguments: pair.into(),
                blocks: Vec::new(),
            });
            let Some(earlier) = all.replace(test) else {
                continue;
            };
            self.scope.bind(PART, (test, Type::Truth));
            let part = |this: &mut Self| Ok(this.scope.look_up(PART).expect("it is bound").0);
            all = Some(self.connect(node, !is_negated, earlier, part)?);
            self.scope.unbind(PART);
        }
        Ok(all.expect("there is a pair"))
    }

    /// A precondition keeps its comparisons apart, so that ranges can be read off them.
    pub(crate) fn precondition(&mut self, node: &Node<'a>) -> Result<Condition, OffsetError> {
        self.is_in_precondition = true;
        let condition = self.condition(node);
        self.is_in_precondition = false;
        condition
    }

    pub(super) fn condition(&mut self, node: &Node<'a>) -> Result<Condition, OffsetError> {
        self.visit(node, Self::condition, Self::bare_condition)
    }

    fn bare_condition(&mut self, node: &Node<'a>) -> Result<Condition, OffsetError> {
        if let Some((condition, terms)) = node
            .atom()
            .and_then(|name| self.scope.binding(name)?.condition.clone())
        {
            self.count(node, terms)?;
            return Ok(condition);
        }
        let (symbol, arguments) = symbol_and_arguments(node);
        let mut parts = || {
            arguments
                .iter()
                .map(|argument| self.condition(argument))
                .collect::<Result<_, _>>()
        };
        match (symbol.as_str(), Relation::from_symbol(&symbol), arguments) {
            ("and", ..) => parts().map(Condition::All),
            ("or", ..) => parts().map(Condition::Any),
            ("not", _, [argument]) => self.condition(argument).map(Condition::negated),
            (_, Some(relation), _) => {
                let mut comparisons = Vec::new();
                for pair in self.pairs(node, relation, arguments)? {
                    let difference = self.scope.builder().apply(Operator::Sub, &pair);
                    comparisons.push(Condition::Compare(self.finish(difference, node)?, relation));
                }
                Ok(Condition::All(comparisons))
            }
            _ => self.whole_condition(node),
        }
    }

    /// A condition that has no parts to keep apart, as a program whose value is 1 or 0.
    fn whole_condition(&mut self, node: &Node<'a>) -> Result<Condition, OffsetError> {
        let mut truth = self.truth(node)?;
        for (holds, condition) in [
            (true, Condition::ALWAYS),
            (false, Condition::ALWAYS.negated()),
        ] {
            if truth == self.scope.truth(holds).0 {
                return Ok(condition);
            }
        }
        if self.negation == Negation::Inward {
            // Where neither it nor its negation holds the value is 0/0, which makes both
            // comparisons with zero false.
            truth = self.connect(node, false, truth, |this| {
                let negation = this.negated(node)?;
                let (zero, _) = this.scope.truth(false);
                Ok(this.scope.builder().apply(Operator::Div, &[zero, negation]))
            })?;
        }
        Ok(Condition::Compare(
            self.finish(truth, node)?,
            Relation::Greater,
        ))
    }
}

/// The operator of a call in lower case, and its arguments; neither if `node` is no call.
fn symbol_and_arguments<'n, 'a>(node: &'n Node<'a>) -> (String, &'n [Node<'a>]) {
    call(node).map_or((String::new(), &[]), |(symbol, _, arguments)| {
        (symbol, arguments)
    })
}
