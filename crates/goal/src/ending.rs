//! Why a run stops short. Each reason is worded here, with the caller's next move last.

use crate::page::quote;
use tabwire_protocol::ToolError;
use tabwire_protocol::results::Element;

#[derive(Debug)]
pub enum Ending {
    /// `until` held after the run acted.
    Done,
    /// The steps ran out, and there was no `until` to test.
    Unchecked,
    HeldAlready,
    HandedBack(Box<HandBack>),
}

#[derive(Debug)]
pub struct HandBack {
    pub reason: Reason,
    /// What it was choosing between, or what stands in the way.
    pub candidates: Vec<Element>,
}

#[derive(Debug, thiserror::Error)]
pub enum Reason {
    #[error("No flow, data or rule gives a next step, and no decider is set. Go on with single steps.")]
    NoStep,
    #[error("The steps are done, but {} does not hold. Read the page before you repeat any of them.", quote(.0))]
    CheckFails(String),
    #[error("The page did not accept the form. Mend what it complains of, and send it again.")]
    FormRefused,
    #[error("The decider's confidence was only {0:.2}. Choose the next step yourself.")]
    LowConfidence(f64),
    #[error("The decider sees no control that helps. Go on with single steps.")]
    Blocked,
    #[error("The decider failed: {0}. Go on with single steps.")]
    DeciderFailed(String),
    #[error("There is no value for {0}. Fill it, then go on.")]
    NoValue(String),
    #[error("No field takes {0}, so the form was not sent. Fill it by ref, or leave it out.")]
    UnusedData(String),
    #[error("{0}")]
    FieldRefused(String),
    #[error("{0}")]
    Covered(String),
    #[error("Going in circles: the next step, {0}, was already taken on this same page. Choose another.")]
    Circles(String),
    #[error("The page left {from} for {to}. Call `do` again if the job belongs there.")]
    LeftSite { from: String, to: String },
    #[error("The page shows a CAPTCHA ({}). Leave it to the person (ask_user), then go on.", quote(.0))]
    Captcha(String),
    #[error("The limit of {0} was reached. Call `do` again without `url` to go on.")]
    StepLimit(String),
    #[error("The time limit of {ms} ms was reached. {}", match .during {
        Some(step) => format!("It came during {step}, which may have landed: look before you repeat it."),
        None => "Call `do` again without `url` to go on.".to_owned(),
    })]
    TimeLimit { ms: u32, during: Option<String> },
    #[error(
        "{what} would {verb}, which the goal does not ask for. If you mean it, do it yourself or add allow: [\"{verb}\"]."
    )]
    Consequential { what: String, verb: &'static str },
    #[error("The goal names something that this page does not show, so it would not {0}. Open the right page.")]
    OtherSubject(String),
    #[error("The page asks {}. Answer it with `dialog`.", quote(.0))]
    Dialog(String),
    #[error("{0}")]
    StepFailed(ToolError),
}

impl Reason {
    /// For programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoStep => "no_step",
            Self::CheckFails(_) => "check_fails",
            Self::FormRefused => "form_refused",
            Self::LowConfidence(_) => "low_confidence",
            Self::Blocked => "blocked",
            Self::DeciderFailed(_) => "decider_failed",
            Self::NoValue(_) => "no_value",
            Self::UnusedData(_) => "unused_data",
            Self::FieldRefused(_) => "field_refused",
            Self::Covered(_) => "covered",
            Self::Circles(_) => "circles",
            Self::LeftSite { .. } => "left_site",
            Self::Captcha(_) => "captcha",
            Self::StepLimit(_) => "step_limit",
            Self::TimeLimit { .. } => "time_limit",
            Self::Consequential { .. } | Self::OtherSubject(_) => "consequential",
            Self::Dialog(_) => "dialog",
            Self::StepFailed(_) => "step_failed",
        }
    }

    pub fn among<'a>(self, candidates: impl IntoIterator<Item = &'a Element>) -> Ending {
        Ending::HandedBack(Box::new(HandBack { reason: self, candidates: candidates.into_iter().cloned().collect() }))
    }
}

impl From<Reason> for Ending {
    fn from(reason: Reason) -> Self {
        reason.among([])
    }
}

impl From<ToolError> for Ending {
    fn from(error: ToolError) -> Self {
        Reason::StepFailed(error).into()
    }
}

impl Ending {
    pub fn reason(&self) -> Option<&Reason> {
        if let Self::HandedBack(it) = self { Some(&it.reason) } else { None }
    }
}
