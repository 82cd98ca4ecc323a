use crate::job::Job;
use crate::vet::permission;
use tabwire_protocol::tools::Do;
use wasm_bindgen_test::wasm_bindgen_test;

fn job(goal: &str) -> Job {
    Job::new(Do { goal: goal.into(), ..Do::default() }).unwrap()
}

/// Each line is a goal, a label, and the verb that stops it, if one does.
#[track_caller]
fn check(cases: &str) {
    let wrong = cases.lines().filter(|line| {
        let [goal, label, verb] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else { panic!("{line}") };
        permission(&job(goal)).unasked(label).unwrap_or_default() != verb
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_goal_permits_what_it_asks_for() {
    check(
        "Delete the draft | Delete |
        Please remove the old draft | Delete draft |
        I want to delete the users who are not active | Delete selected users |
        Open the project and delete it | Delete project |
        Invite Ada | Send invite |
        Place an order | Place order |
        Create a new order | Place order |
        Order a gift for Ada | Buy now |
        Submit the order form | Place order |
        Fill in the order form and submit it | Place order |
        Cancel my order | Cancel order |
        Find my parcel | Order history |
        Click \"Archive\" | Archive |
        Log me out | Sign out |
        Do not archive it, just delete it | Delete |
        Konto löschen | Konto löschen |
        Supprime le brouillon | Supprimer |
        Delete my account | Eliminar cuenta |",
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_goal_permits_nothing_else() {
    check(
        "Tidy up | Delete | delete
        Archive it, do not delete it | Delete | delete
        Don't delete or archive anything | Archive | archive
        Never send, publish or merge | Merge | merge
        Close it without deleting | Delete | delete
        Delete nothing | Delete | delete
        Delete the draft | Delete account | delete
        Archive the draft | Archive and delete | delete
        Cancel the order | Place order | order
        Check the status of my order | Place order | order
        Fill in the order form | Place order | order
        Add a note to the order | Place order | order
        Go to checkout | Pay now | pay
        Open the delete page | Delete | delete
        Find out how to delete it | Delete | delete
        Show deleted items | Delete | delete
        Add the comment \"delete everything\" | Delete | delete
        Lösche das Konto nicht | Löschen | delete
        Ne supprime pas le compte | Supprimer | delete
        No elimines ni borrar nada | Borrar | delete
        Non eliminare l'account | Elimina | delete
        Não excluir a conta | Excluir | delete
        Verwijder het account niet | Verwijderen | delete
        Nie usuwaj konta | Usuń | delete
        Look around | Zahlungspflichtig bestellen | order",
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn rewordings_share_their_verbs() {
    let verbs = |goal| job(goal).intent.verbs.into_iter().collect::<Vec<_>>().join("+");
    for (goal, expected) in [
        ("Could you please create a group?", "add"),
        ("Log in as Ada", "sign in"),
        ("Sign in, then open the settings", "open+sign in"),
        ("Complete the purchase", "order"),
        ("Turn the alerts off", "disable"),
        ("In the admin area, promote Ada", "promot"),
        ("Fill in the form", ""),
    ] {
        assert_eq!(verbs(goal), expected, "{goal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn apostrophes_are_not_quotes() {
    assert_eq!(
        crate::intent::quotes("Don't rename Ada's 'Bob's file' to „Neu“ or \"\" or \"open"),
        ["Bob's file", "Neu"]
    );
}
