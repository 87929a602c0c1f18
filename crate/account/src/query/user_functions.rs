//! Finds the user's function that a call names.

use lagline_engine::{Expr, Field, Result, Span, Volatility};
use lagline_planner::{Namespace, Parameter, SqlFunction};
use lagline_syntax::ObjectKind;

use super::{Reader, Referenced};
use crate::api::CallPurpose;
use crate::catalog::Properties;
use crate::objects::routine::{Body, External, Returns, choose_routine, cortex_function};
use ::lagline_planner as planner;

/// What a reader keeps about its calls to users' functions.
#[derive(Default)]
pub struct FunctionCalls {
    /// A function that is being defined, which the next look-up finds.
    pub draft: Option<SqlFunction>,
    pub purpose: CallPurpose,
    /// How often the host has been asked.
    pub batches: u32,
}

impl Reader<'_> {
    pub fn user_function(
        &mut self,
        namespace: &Namespace,
        name: &[String],
        arguments: &[Expr],
    ) -> Result<Option<planner::Routine>> {
        if let Some(draft) = self.functions.draft.take() {
            return Ok(Some(planner::Routine::Sql(draft)));
        }
        let world = self.world;
        let passed: Vec<_> = arguments.iter().map(|argument| (None, argument.data_type)).collect();
        let Some(id) =
            choose_routine(&world.objects, self.session.owner, namespace, ObjectKind::Function, name, &passed)?
        else {
            return Ok(self.cortex_routine(name, arguments));
        };
        self.effects.references.push(Referenced::new(id, Span::default()));
        let routine = world.objects.routine(id);
        Ok(Some(match (&routine.body, &routine.returns) {
            (Body::SqlFunction(body), _) => planner::Routine::Sql(SqlFunction {
                name: world.objects.catalog[id].name().into(),
                parameters: routine.parameters.clone(),
                body: body.clone(),
                is_volatile: declared_volatility(&world.objects.catalog[id].properties),
                namespace: world.objects.catalog.namespace_of(id),
            }),
            (_, Returns::Table(returns)) => planner::Routine::ExternalTable {
                function: self.add_external(External::Handler(id)),
                parameters: routine.parameters.clone(),
                returns: returns.clone(),
            },
            (_, &Returns::Value(returns)) => planner::Routine::External {
                function: self.add_external(External::Handler(id)),
                parameters: routine.parameters.clone(),
                returns,
                volatility: match world.objects.catalog[id].properties.boolean("IMMUTABLE") {
                    Some(true) => Volatility::Immutable,
                    _ => Volatility::Random,
                },
            },
        }))
    }

    fn cortex_routine(&mut self, name: &[String], arguments: &[Expr]) -> Option<planner::Routine> {
        let returns = cortex_function(name)?.returned_fields()[0].data_type;
        let parameter = |argument: &Expr| Parameter { field: Field::new("", argument.data_type), default: None };
        Some(planner::Routine::External {
            function: self.add_external(External::Cortex(name.to_vec())),
            parameters: arguments.iter().map(parameter).collect(),
            returns,
            volatility: Volatility::Random,
        })
    }
}

fn declared_volatility(properties: &Properties) -> Option<bool> {
    properties.boolean("VOLATILE").or(properties.boolean("IMMUTABLE").map(|is_immutable| !is_immutable))
}
