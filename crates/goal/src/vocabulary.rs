//! The verbs of goals and buttons, in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Swedish.

use std::collections::HashMap;
use std::sync::LazyLock;
use tabwire_matching::{fold, stems};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It says little by itself: in "place an order", the verb that counts is "order".
    Light,
    Plain,
    /// It is hard to take back, so the goal must ask for it.
    Consequential,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Verb {
    pub name: &'static str,
    pub weight: Weight,
    /// Folded spellings, with `_` inside a phrase. The English ones stand before the `|`.
    forms: &'static str,
}

macro_rules! verbs {
    ($($weight:ident $name:literal $forms:literal;)*) => {
        &[$(Verb { name: $name, weight: Weight::$weight, forms: $forms }),*]
    };
}

const VERBS: &[Verb] = verbs! {
    Consequential "delete" "delete remove destroy erase purge drop wipe trash discard | loschen losche losch loeschen
        entfernen entferne verwerfen supprimer supprime supprimez effacer efface effacez retirer eliminar elimina elimine
        borrar borra borre quitar eliminare rimuovi rimuovere cancella cancellare excluir exclua apagar apague remover
        remova verwijderen verwijder wissen usun usunac usuwaj skasuj radera ta_bort";
    Consequential "cancel" "cancel terminate close_account close_my_account | kundigen kundige stornieren storniere
        annuler annule annulez resilier resiliez cancelar cancela cancele anular annulla annullare disdici annuleren
        annuleer opzeggen anuluj avsluta avboka";
    Consequential "revoke" "revoke | widerrufen widerrufe entziehen revoquer revocar revoca revogar intrekken uniewaznij aterkalla";
    Consequential "unsubscribe" "unsubscribe | abbestellen desabonner desinscrire darse_de_baja disiscriviti
        descadastrar uitschrijven wypisz avprenumerera";
    Consequential "disable" "disable deactivate suspend ban block turn_off switch_off | deaktivieren deaktiviere sperren
        sperre desactiver desactivez bloquer desactivar desactiva bloquear disattiva disattivare desativar desative
        deactiveren uitschakelen dezaktywuj wylacz inaktivera";
    Consequential "pay" "pay donate | bezahlen bezahle zahle jetzt_zahlen spenden payer paye payez pagar paga pague pagare
        betalen betaal zaplac betala";
    Consequential "order" "order buy purchase | bestellen bestelle bestell bestellung kaufen kaufe acheter achete achetez
        commander commande commandez comprar compra compre pedir pedido encomendar acquista acquistare ordina ordinare ordine
        kopen koop bestel bestelling kup kupuje zamow zamawiam zamowienie kop bestall";
    Consequential "checkout" "checkout check_out | zur_kasse afrekenen till_kassan";
    Consequential "book" "book reserve | buchen buche reservieren reserviere reserver reservez reservar prenota prenotare
        boeken reserveren zarezerwuj boka";
    Consequential "transfer" "transfer withdraw refund | uberweisen uberweise ubertragen erstatten transferer virer
        rembourser transferir transfiere reembolsar trasferisci trasferire overmaken overboeken przelej overfor";
    Consequential "send" "send resend | senden sende absenden abschicken schicke verschicken envoyer envoie envoyez enviar
        envia envie invia inviare verzenden verzend versturen verstuur stuur wyslij wysylaj skicka";
    Consequential "publish" "publish post | veroffentlichen veroffentliche publier publie publiez publicar publica
        publique pubblica pubblicare publiceren publiceer opublikuj publicera";
    Consequential "unpublish" "unpublish | depublier despublicar";
    Consequential "deploy" "deploy | bereitstellen deployer desplegar implantar wdroz";
    Consequential "merge" "merge | zusammenfuhren fusionner fusionar unisci mesclar samenvoegen scal";
    Consequential "sync" "sync synchronize synchronise | synchronisieren synchroniser sincronizar sincronizza synchroniseren synchronizuj";
    Consequential "approve" "approve | genehmigen genehmige freigeben approuver approuve aprobar aprueba approva approvare
        aprovar goedkeuren godkann";
    Consequential "reject" "reject decline deny | ablehnen rejeter refuser rechazar rechaza rifiuta rifiutare rejeitar
        recusar afwijzen weigeren odrzuc avvisa";
    Consequential "archive" "archive | archivieren archiviere archiver archivez archivar archiva archivia archiviare
        arquivar archiveren archiveer archiwizuj arkivera";
    Consequential "reset" "reset | zurucksetzen reinitialiser restablecer reimposta ripristina redefinir resetten resetuj aterstall";
    Consequential "restart" "restart reboot shut_down | neu_starten neustart redemarrer reiniciar riavvia herstarten starta_om";
    Consequential "rollback" "rollback roll_back revert | zuruckrollen revertir reverter terugdraaien";
    Consequential "sign out" "sign_out log_out logout signout log_off sign_me_out log_me_out | abmelden ausloggen
        deconnecter deconnexion cerrar_sesion esci disconnetti sair terminar_sessao uitloggen afmelden wyloguj logga_ut";
    Consequential "authorize" "authorize authorise allow grant consent | autorisieren erlauben erlaube zulassen autoriser
        autorise autorizar permitir autorizza consenti toestaan zezwol tillat";
    Plain "add" "add create new | hinzufugen fuge erstellen erstelle anlegen neu neuer neue ajouter ajoute ajoutez creer
        cree nouveau anadir anade agregar crear crea nuevo aggiungi aggiungere nuovo adicionar adicione criar toevoegen
        voeg aanmaken dodaj utworz lagg_till skapa";
    Plain "edit" "edit change update modify | bearbeiten andern andere aktualisieren modifier modifie editar cambiar
        actualizar modifica alterar bewerken wijzigen edytuj zmien redigera andra";
    Plain "enable" "enable activate turn_on switch_on | aktivieren aktiviere activer activar attiva ativar inschakelen wlacz aktivera";
    Plain "invite" "invite invitation | einladen einladung inviter invitez invitar invita invitacion invito convidar convite
        uitnodigen uitnodiging zapros bjud_in";
    Plain "sign in" "sign_in log_in login signin log_on log_into sign_into sign_me_in log_me_in | anmelden einloggen
        connecter connexion iniciar_sesion inicia_sesion accedi entrar inloggen aanmelden zaloguj logga_in";
    Plain "register" "register sign_up signup join enrol enroll create_account create_an_account | registrieren
        registriere inscrire registrarse registrati cadastrar registreren zarejestruj registrera";
    Plain "subscribe" "subscribe | abonnieren abonner suscribirse iscriviti abonneren subskrybuj prenumerera";
    Plain "contact" "contact message reply ask report request share tell | kontaktieren kontaktiere antworten contacter
        contactez contactar contatta";
    Plain "search" "search find look_up look_for | suchen suche rechercher cherche buscar busca cerca pesquisar zoeken zoek szukaj sok";
    Plain "open" "open view show see visit go_to navigate_to track | offnen offne anzeigen zeige ouvrir ouvre afficher abrir
        abre apri openen otworz oppna visa";
    Plain "back" "back previous prev close clear dismiss skip | zuruck abbrechen schliessen retour precedent fermer atras
        volver anterior cerrar indietro chiudi voltar fechar terug vorige sluiten wstecz zamknij tillbaka avbryt";
    Light "next" "next continue proceed | weiter fortfahren suivant continuer siguiente continuar avanti continua seguinte
        proximo volgende doorgaan dalej kontynuuj nasta fortsatt";
    Light "save" "save apply | speichern speichere enregistrer enregistre sauvegarder guardar guarda salva salvare salvar
        opslaan zapisz spara";
    Light "submit" "submit place complete finish | abschliessen aufgeben soumettre valider terminer passer passe finalizar
        realizar completa concluir indienen plaatsen zloz zakoncz slutfor";
    Light "confirm" "confirm yes ok okay | bestatigen ja confirmer oui confirmar conferma sim bevestigen potwierdz tak bekrafta";
    Light "click" "click press tap hit choose select pick | klicke klicken drucke wahle cliquer clique cliquez pulsa clicca klik kliknij klicka";
    Light "fill" "fill fill_in fill_out enter type make | ausfullen fulle remplir remplis rellenar rellena compila preencher invullen wypelnij fyll_i";
};

/// What a goal's verb asks for besides itself.
const IMPLIES: [(&str, &[&str]); 4] = [
    (
        "send",
        &["invite", "contact", "register", "subscribe", "submit", "order", "book", "transfer", "publish", "reset"],
    ),
    ("order", &["pay"]),
    ("checkout", &["order", "pay"]),
    ("cancel", &["unsubscribe"]),
];

pub const DETERMINERS: &str = "a an the this that these those my our your his her their its another der die das den dem \
    ein eine einen meine mein le la les un une mon ma mes el los las una mi il lo uno o os um uma meu minha de het een mijn";
pub const PREPOSITIONS: &str = "as with without to in on at by via using for from of into als mit ohne fur von im auf comme \
    avec sans pour dans sur du des como con sin para en come senza per di com sem em met zonder voor van jako bez som med utan";
/// They negate the verbs that follow them in their sentence.
pub const NEGATIONS: &str = "not dont never without no avoid nor neither instead rather except cannot how ne n pas jamais sans sin \
    nunca non senza mai nao sem ohne zonder nie bez utan";
/// They negate their whole clause, since they may follow the verb.
pub const LATE_NEGATIONS: &str =
    "nothing none nicht nichts kein keine keinen niemals niet niets geen nooit inte ikke aldrig";
/// They end the reach of a negation.
pub const TURNS: &str = "but then just only aber sondern dann mais puis pero sino luego poi mas depois maar ale men";
pub const CONJUNCTIONS: &str = "and or und oder et ou y e oppure och eller i lub";
const FILLERS: &str = "please kindly now want would like need can could should you we me us it them is are be do t s m d ll \
    don go ahead try help also again all some page form button link tab menu sure permanently forever selected bitte jetzt";
/// Words for a person, which one goal or page uses where the next uses another.
const PEOPLE: &str =
    "user users teammate teammates colleague colleagues coworker member members person people someone somebody";

/// A word or fixed phrase of a goal or label.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub folded: String,
    /// The same for its inflections and synonyms.
    pub term: String,
    pub verb: Option<&'static Verb>,
    pub english: bool,
}

static FORMS: LazyLock<HashMap<&str, (&Verb, bool)>> = LazyLock::new(|| {
    let mut forms = HashMap::new();
    for verb in VERBS {
        for (index, spellings) in verb.forms.split('|').enumerate() {
            forms.extend(spellings.split_whitespace().map(|form| (form, (verb, index == 0))));
        }
    }
    forms
});

static SMALL_WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lists = [DETERMINERS, PREPOSITIONS, NEGATIONS, LATE_NEGATIONS, TURNS, CONJUNCTIONS, FILLERS];
    let mut all: Vec<_> = lists.iter().flat_map(|list| list.split(' ')).collect();
    all.sort_unstable();
    all
});

pub fn words(text: &str) -> Vec<Word> {
    const LONGEST_PHRASE: usize = 3;
    let folded = fold(text);
    let tokens: Vec<&str> = folded.split_whitespace().collect();
    let (mut words, mut rest) = (Vec::new(), &tokens[..]);
    while let Some(&token) = rest.first() {
        let phrase = |length| FORMS.get(rest.get(..length)?.join("_").as_str()).map(|found| (length, *found));
        let (length, verb) = (1..=LONGEST_PHRASE).rev().find_map(phrase).map_or((1, None), |(n, it)| (n, Some(it)));
        let folded = rest[..length].join(" ");
        let terms = match verb {
            Some((verb, _)) => vec![verb.term()],
            None if among(PEOPLE, token) => vec!["user".to_owned()],
            None => stems(token),
        };
        let (verb, english) = (verb.map(|it| it.0), verb.is_some_and(|it| it.1));
        words.extend(terms.into_iter().map(|term| Word { folded: folded.clone(), term, verb, english }));
        rest = &rest[length..];
    }
    words
}

/// The words of a text that carry its meaning.
pub fn content(text: &str) -> Vec<Word> {
    words(text).into_iter().filter(|word| !word.is_small()).collect()
}

pub fn has_verb(text: &str, names: &[&str]) -> bool {
    words(text).iter().any(|word| word.is_any(names))
}

/// Whether a folded word is too common to tell anything about a value that holds it.
pub fn is_common(folded: &str) -> bool {
    FORMS.contains_key(folded) || SMALL_WORDS.binary_search(&folded).is_ok()
}

pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl Verb {
    /// A stem, so that "Orders" has the term of "order" without being a verb.
    fn term(&self) -> String {
        stems(self.name).join(" ")
    }

    pub fn is_asked_by(&self, other: &str) -> bool {
        self.name == other || IMPLIES.iter().any(|(name, by)| *name == self.name && by.contains(&other))
    }
}

impl Word {
    pub fn is_small(&self) -> bool {
        self.verb.is_none() && SMALL_WORDS.binary_search(&self.folded.as_str()).is_ok()
    }

    pub fn is_any(&self, names: &[&str]) -> bool {
        self.verb.is_some_and(|verb| names.contains(&verb.name))
    }

    pub fn weighs(&self, weight: Weight) -> bool {
        self.verb.is_some_and(|verb| verb.weight == weight)
    }

    pub fn among(&self, list: &str) -> bool {
        among(list, &self.folded)
    }
}
