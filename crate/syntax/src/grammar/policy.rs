//! Row access policies and masking policies: their definitions, and putting them on tables and columns.

use super::Grammar;
use crate::error::Result;
use crate::{AlterAction, ColumnChange, Definition, PolicyUse, RowAccessChange};

impl Grammar {
    /// `AS (name type, ...) RETURNS type -> body`.
    pub(super) fn policy_definition(&mut self) -> Result<Definition> {
        self.expect("AS")?;
        let parameters = self.tuple(|grammar| Ok((grammar.identifier()?, grammar.data_type()?)))?;
        self.expect("RETURNS")?;
        let returns = self.data_type()?;
        self.expect("->")?;
        Ok(Definition::Policy { parameters, returns, body: self.expression()? })
    }

    pub(super) fn policy_use(&mut self) -> Result<PolicyUse> {
        let name = self.name()?;
        let columns = self.after("ON|USING|ENTITY KEY|ALLOWED JOIN KEYS", Self::column_names)?;
        Ok(PolicyUse { name, columns: columns.unwrap_or_default() })
    }

    /// `ADD ROW ACCESS POLICY` and `DROP ROW ACCESS POLICY`, of which one ALTER may have both.
    pub(super) fn row_access_changes(&mut self) -> Result<AlterAction> {
        let change = |grammar: &mut Self| match grammar.expect(ROW_ACCESS_CHANGES)? {
            "ADD ROW ACCESS POLICY" => grammar.policy_use().map(RowAccessChange::Add),
            "DROP ROW ACCESS POLICY" => grammar.name().map(|name| RowAccessChange::Drop(Some(name))),
            _ => Ok(RowAccessChange::Drop(None)),
        };
        self.list(change).map(AlterAction::RowAccess)
    }

    pub(super) fn mask_change(&mut self) -> Result<Option<ColumnChange>> {
        if self.eat("UNSET MASKING POLICY") {
            return Ok(Some(ColumnChange::UnsetMask));
        }
        let policy = self.after("SET MASKING POLICY", Self::policy_use)?;
        Ok(policy.map(|policy| ColumnChange::SetMask { policy, force: self.eat("FORCE") }))
    }
}

pub(super) const ROW_ACCESS_CHANGES: &str = "ADD ROW ACCESS POLICY|DROP ROW ACCESS POLICY|DROP ALL ROW ACCESS POLICIES";
