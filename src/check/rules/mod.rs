//! The kinds of rule that an instruction file can state.

pub mod max_lines;
pub mod message;
pub mod never_commit;
pub mod never_create;
pub mod never_edit;
pub mod never_read;
pub mod never_run;
pub mod never_write;
pub mod protected_branch;
pub mod run_after;
pub mod run_before;
pub mod save_to;
mod shipment;
pub mod use_instead;
