//! From the formula and the precondition of an FPCore form to steps.

use std::collections::BTreeSet;

use dashu_int::ops::BitTest;

use super::{
    Condition, Constant, Control, ControlKind, Operator, Program, Relation,
    scope::{Scope, Type, Value},
    sexpr::{Fault, Node, UNSUPPORTED},
    spelling::{is_numeric, unknown_name, unknown_operator},
};

/// The most steps in one form, its precondition included.
const MAX_STEPS: usize = 20_000;
/// The most terms in the text of one form. A pair of a comparison counts as four, and a literal once more for each
/// `LITERAL_BITS` of its fraction, in keeping with the time that they take.
const MAX_TERMS: usize = 200_000;
const LITERAL_BITS: usize = 16;
/// The most branches and loops inside one another.
const MAX_DEPTH: usize = 100;

/// Turns the nodes of one form into steps.
pub struct Lowering<'a> {
    scope: Scope<'a>,
    finished_steps: usize,
    /// The terms so far.
    pub terms: usize,
    /// What annotations have asked for as `:precision`.
    pub precisions: BTreeSet<String>,
}

impl<'a> Lowering<'a> {
    pub fn new() -> Self {
        Self { scope: Scope::new(), finished_steps: 0, terms: 0, precisions: BTreeSet::new() }
    }

    pub fn declare_variable(&mut self, name: &'a str, index: usize) {
        let step = self.scope.builder().variable(index);
        self.scope.bind(name, (step, Type::Number));
    }

    pub fn declare_constant(&mut self, name: &'a str, constant: Constant) {
        let step = self.scope.builder().constant(constant);
        self.scope.bind(name, (step, Type::Number));
    }

    pub fn finish(&mut self, root: usize, node: &Node) -> Result<Program, Fault> {
        let program = self.scope.builder().finish(root);
        self.finished_steps += program.all_steps().len();
        if self.finished_steps > MAX_STEPS {
            return Err(node.fault(format!("this form has more steps than the limit of {MAX_STEPS}")));
        }
        Ok(program)
    }

    fn count(&mut self, node: &Node, terms: usize) -> Result<(), Fault> {
        self.terms += terms;
        if self.terms > MAX_TERMS {
            return Err(node.fault(format!("this form has more terms than the limit of {MAX_TERMS}")));
        }
        Ok(())
    }

    pub fn number(&mut self, node: &Node<'a>) -> Result<usize, Fault> {
        self.typed(node, Type::Number)
    }

    fn typed(&mut self, node: &Node<'a>, expected: Type) -> Result<usize, Fault> {
        match (self.value(node)?, expected) {
            ((step, found), _) if found == expected => Ok(step),
            (_, Type::Number) => Err(node.fault("expected a number, not a condition")),
            (_, Type::Truth) => Err(node.fault("expected a condition like (<= 0 x 1), not a number")),
        }
    }

    fn value(&mut self, node: &Node<'a>) -> Result<Value, Fault> {
        self.count(node, 1)?;
        if let Some(atom) = node.atom() {
            return self.leaf(atom).map_err(|message| node.fault(message));
        }
        let (symbol, head, arguments) = call(node)?;
        match (symbol.as_str(), arguments) {
            ("let" | "let*", [bindings, body]) => self.bind(bindings, symbol == "let*", body, Self::value),
            ("let" | "let*", _) => Err(node.fault(LET_SHAPE)),
            ("while" | "while*", [condition, states, body]) => self.repeat(condition, states, symbol == "while*", body),
            ("while" | "while*", _) => Err(node.fault(WHILE_SHAPE)),
            ("if", [condition, yes, no]) => {
                let condition = self.typed(condition, Type::Truth)?;
                self.open(node, Vec::new())?;
                let (yes, kind) = self.value(yes)?;
                let no = self.typed(no, kind)?;
                Ok((self.scope.close_if(condition, [yes, no]), kind))
            }
            ("if", _) => Err(node.fault("expected (if condition value otherwise)")),
            ("and" | "or", _) => self.connect(node, symbol == "and", arguments.len(), |this, index| {
                this.typed(&arguments[index], Type::Truth)
            }),
            ("not", [argument]) => {
                let condition = self.typed(argument, Type::Truth)?;
                self.open(node, Vec::new())?;
                let outcomes = [false, true].map(|holds| self.scope.truth(holds).0);
                Ok((self.scope.close_if(condition, outcomes), Type::Truth))
            }
            ("not", _) => Err(head.fault("`not` takes one condition")),
            ("!", [_, ..]) => self.annotated(node).and_then(|inner| self.value(inner)),
            ("cast", [argument]) => self.value(argument),
            _ => match Relation::from_symbol(&symbol) {
                Some(relation) => self.test(node, relation, arguments),
                None => self.operation(&symbol, head, arguments).map(|step| (step, Type::Number)),
            },
        }
    }

    /// What stands in `(! :key value ... inner)`, or `node` itself if that is no annotation.
    pub fn annotated<'n>(&mut self, node: &'n Node<'a>) -> Result<&'n Node<'a>, Fault> {
        let Some([head, properties @ .., inner]) = node.list() else { return Ok(node) };
        if head.atom() != Some("!") {
            return Ok(node);
        }
        for pair in properties.chunks(2) {
            match (pair[0].atom(), pair.get(1)) {
                (Some(key), Some(value)) if key.eq_ignore_ascii_case(":precision") => self.ask_for(value),
                (Some(key), Some(_)) if key.starts_with(':') => {}
                _ => {
                    return Err(
                        node.fault(format!("{UNSUPPORTED} array, or else a mistake in (! :key value ... inner)"))
                    );
                }
            }
        }
        Ok(inner)
    }

    pub fn ask_for(&mut self, precision: &Node) {
        let words = precision.list().unwrap_or(std::slice::from_ref(precision)).iter().filter_map(Node::atom);
        self.precisions.insert(Vec::from_iter(words).join(" ").to_ascii_lowercase());
    }

    fn operation(&mut self, symbol: &str, head: &Node, arguments: &[Node<'a>]) -> Result<usize, Fault> {
        let operator = Operator::from_symbol(symbol, arguments.len().min(2))
            .filter(|operator| operator.is_infix() || operator.arity() == arguments.len())
            .ok_or_else(|| head.fault(unknown_operator(symbol, arguments.len())))?;
        let mut value = self.number(&arguments[0])?;
        if operator.arity() == 1 {
            value = self.scope.builder().apply(operator, [value, value]);
        }
        for argument in &arguments[1..] {
            let operand = self.number(argument)?;
            value = self.scope.builder().apply(operator, [value, operand]);
        }
        Ok(value)
    }

    fn leaf(&mut self, atom: &str) -> Result<Value, String> {
        if let Some(value) = self.scope.look_up(atom) {
            return Ok(value);
        }
        let constant = match atom {
            "PI" => Constant::Pi,
            "E" => Constant::E,
            _ if atom.eq_ignore_ascii_case("TRUE") => return Ok(self.scope.truth(true)),
            _ if atom.eq_ignore_ascii_case("FALSE") => return Ok(self.scope.truth(false)),
            _ if is_numeric(atom) => Constant::parse(atom).map_err(|error| error.to_string())?,
            _ => return Err(unknown_name(atom, self.scope.names())),
        };
        if let Constant::Rational(value) = &constant {
            self.terms += (value.numerator().bit_len() + value.denominator().bit_len()) / LITERAL_BITS;
        }
        Ok((self.scope.builder().constant(constant), Type::Number))
    }

    fn open(&mut self, node: &Node, states: Vec<usize>) -> Result<Vec<usize>, Fault> {
        if self.scope.depth() > MAX_DEPTH {
            return Err(node.fault(format!("branches and loops are nested deeper than the limit of {MAX_DEPTH}")));
        }
        Ok(self.scope.open(states))
    }

    /// The conjunction or disjunction of `count` parts, each of which is evaluated only if the earlier leave it open.
    fn connect(
        &mut self,
        node: &Node,
        is_conjunction: bool,
        count: usize,
        mut part: impl FnMut(&mut Self, usize) -> Result<usize, Fault>,
    ) -> Result<Value, Fault> {
        let mut so_far = if count == 0 { self.scope.truth(is_conjunction).0 } else { part(self, 0)? };
        for index in 1..count {
            self.open(node, Vec::new())?;
            let (next, settled) = (part(self, index)?, self.scope.truth(!is_conjunction).0);
            so_far = self.scope.close_if(so_far, if is_conjunction { [next, settled] } else { [settled, next] });
        }
        Ok((so_far, Type::Truth))
    }

    /// The pairs that a comparison is about: `(< a b c)` compares neighbours, while `(!= a b c)` says that all differ.
    fn pairs(&mut self, node: &Node, relation: Relation, arguments: &[Node<'a>]) -> Result<Vec<[usize; 2]>, Fault> {
        let reach = if relation == Relation::NotEqual { arguments.len() } else { 1 };
        if arguments.len() < 2 || arguments.len() * reach > MAX_STEPS {
            return Err(node.fault(format!("a comparison takes two or more numbers, and at most {MAX_STEPS} pairs")));
        }
        self.count(node, 4 * (arguments.len() - 1) * reach)?;
        let values = arguments.iter().map(|argument| self.number(argument)).collect::<Result<Vec<_>, _>>()?;
        let with_later = |(index, &left)| values[index + 1..].iter().take(reach).map(move |&right| [left, right]);
        Ok(values.iter().enumerate().flat_map(with_later).collect())
    }

    fn test(&mut self, node: &Node, relation: Relation, arguments: &[Node<'a>]) -> Result<Value, Fault> {
        /// No atom has a space, so this hides no name.
        const PART: &str = " part";
        let mut all = None;
        for pair in self.pairs(node, relation, arguments)? {
            let test = Control { kind: ControlKind::Test(relation), arguments: pair.into(), blocks: Vec::new() };
            let test = self.scope.builder().control(test);
            self.scope.bind(PART, (test, Type::Truth));
            let parts = |this: &mut Self, index| {
                Ok(all.filter(|_| index == 0).unwrap_or_else(|| this.leaf(PART).expect("it is bound").0))
            };
            all = Some(self.connect(node, true, 1 + usize::from(all.is_some()), parts)?.0);
            self.scope.unbind(PART);
        }
        Ok((all.expect("there is a pair"), Type::Truth))
    }

    /// A precondition keeps its comparisons apart, so that ranges can be read off them.
    pub fn condition(&mut self, node: &Node<'a>) -> Result<Condition, Fault> {
        self.count(node, 1)?;
        let (symbol, arguments) =
            call(node).map_or((String::new(), &[][..]), |(symbol, _, arguments)| (symbol, arguments));
        let mut parts = || arguments.iter().map(|argument| self.condition(argument)).collect::<Result<_, _>>();
        match (symbol.as_str(), Relation::from_symbol(&symbol), arguments) {
            ("and", ..) => parts().map(Condition::All),
            ("or", ..) => parts().map(Condition::Any),
            ("not", _, [argument]) => self.condition(argument).map(Condition::negated),
            ("let" | "let*", _, [bindings, body]) => self.bind(bindings, symbol == "let*", body, Self::condition),
            (_, Some(relation), _) => {
                let mut comparisons = Vec::new();
                for pair in self.pairs(node, relation, arguments)? {
                    let difference = self.scope.builder().apply(Operator::Sub, pair);
                    comparisons.push(Condition::Compare(self.finish(difference, node)?, relation));
                }
                Ok(Condition::All(comparisons))
            }
            _ => match self.typed(node, Type::Truth)? {
                truth if truth == self.scope.truth(true).0 => Ok(Condition::ALWAYS),
                truth if truth == self.scope.truth(false).0 => Ok(Condition::ALWAYS.negated()),
                truth => Ok(Condition::Compare(self.finish(truth, node)?, Relation::Greater)),
            },
        }
    }

    /// Binds each name to its node's value: in turn if they are `sequential`, and else all at once.
    fn assign(&mut self, pairs: &[(&'a str, &Node<'a>)], sequential: bool) -> Result<Vec<Value>, Fault> {
        let mut values = Vec::new();
        for &(name, node) in pairs {
            values.push(self.value(node)?);
            if sequential {
                self.scope.bind(name, values[values.len() - 1]);
            }
        }
        pairs.iter().zip(&values).filter(|_| !sequential).for_each(|(&(name, _), &value)| self.scope.bind(name, value));
        Ok(values)
    }

    fn release(&mut self, pairs: &[(&'a str, &Node<'a>)]) {
        pairs.iter().for_each(|&(name, _)| self.scope.unbind(name));
    }

    /// Lowers the body of a `let`, or of a `let*`.
    fn bind<T>(
        &mut self,
        bindings: &Node<'a>,
        sequential: bool,
        body: &Node<'a>,
        lower: fn(&mut Self, &Node<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let [pairs] = columns(bindings, LET_SHAPE)?;
        self.assign(&pairs, sequential)?;
        let result = lower(self, body);
        self.release(&pairs);
        result
    }

    /// Lowers a `while`, or a `while*`.
    fn repeat(
        &mut self,
        condition: &Node<'a>,
        states: &Node<'a>,
        sequential: bool,
        body: &Node<'a>,
    ) -> Result<Value, Fault> {
        let [starts, updates] = columns(states, WHILE_SHAPE)?;
        let first = self.assign(&starts, sequential)?;
        self.release(&starts);
        let variables = self.open(states, first.iter().map(|&(step, _)| step).collect())?;
        for ((&(name, _), variable), &(_, kind)) in starts.iter().zip(variables).zip(&first) {
            self.scope.bind(name, (variable, kind));
        }
        let condition = self.typed(condition, Type::Truth)?;
        let next = self.assign(&updates, sequential)?;
        self.release(&updates);
        if let Some(changed) = (0..next.len()).find(|&state| next[state].1 != first[state].1) {
            return Err(updates[changed].1.fault("a loop's variable must stay a number, or stay a condition"));
        }
        let (result, kind) = self.value(body)?;
        self.release(&starts);
        Ok((self.scope.close_while(condition, &Vec::from_iter(next.iter().map(|&(step, _)| step)), result), kind))
    }
}

const LET_SHAPE: &str = "expected (let ([name value] ...) body)";
const WHILE_SHAPE: &str = "expected (while condition ([name first next] ...) body)";

type Pairs<'n, 'a> = Vec<(&'a str, &'n Node<'a>)>;

/// From bindings of a name and `N` nodes each, the names with their first nodes, with their second, and so on.
fn columns<'n, 'a, const N: usize>(bindings: &'n Node<'a>, shape: &str) -> Result<[Pairs<'n, 'a>; N], Fault> {
    let mut columns = [(); N].map(|()| Vec::new());
    for binding in bindings.list().ok_or_else(|| bindings.fault(shape))? {
        let parts = binding.list().and_then(<[Node]>::split_first).filter(|(_, nodes)| nodes.len() == N);
        let (name, nodes) = parts.ok_or_else(|| binding.fault(shape))?;
        let name = identifier(name)?;
        columns.iter_mut().zip(nodes).for_each(|(column, node)| column.push((name, node)));
    }
    Ok(columns)
}

/// Splits `(operator arguments...)` into the operator in lower case, its node and the arguments.
fn call<'n, 'a>(node: &'n Node<'a>) -> Result<(String, &'n Node<'a>, &'n [Node<'a>]), Fault> {
    node.list()
        .and_then(<[Node]>::split_first)
        .and_then(|(head, arguments)| Some((head.atom()?.to_ascii_lowercase(), head, arguments)))
        .ok_or_else(|| node.fault("expected a number, a variable or (operator operands...)"))
}

pub fn identifier<'a>(node: &Node<'a>) -> Result<&'a str, Fault> {
    node.atom().filter(|atom| !is_numeric(atom)).ok_or_else(|| node.fault("expected the name of a variable"))
}
