//! The words by which forms ask for things, in the main European languages, with the basics of a dozen others.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::values::dates::Part;
use crate::words::fold;

/// What a field asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Email,
    Username,
    Password,
    FullName,
    GivenName,
    MiddleName,
    FamilyName,
    Salutation,
    Company,
    JobTitle,
    Gender,
    Birth,
    Phone,
    Fax,
    Website,
    Street,
    Apartment,
    City,
    State,
    Postcode,
    Country,
    CardName,
    CardNumber,
    CardCode,
    Expiry,
    OneTimeCode,
    Coupon,
    Quantity,
    Search,
    Subject,
    Message,
    Terms,
    Newsletter,
    Remember,
    /// Something else that borrows one of those words: "IP address", "Password hint".
    Other,
}

/// Which of several fields of one meaning is meant. A set of the bits below.
pub type Kinds = u16;
pub const BILLING: Kinds = 1;
pub const SHIPPING: Kinds = 1 << 1;
pub const CURRENT: Kinds = 1 << 2;
pub const NEW: Kinds = 1 << 3;
pub const HOME: Kinds = 1 << 4;
pub const WORK: Kinds = 1 << 5;
pub const MOBILE: Kinds = 1 << 6;
/// A spare one, or another person's.
pub const SECOND: Kinds = 1 << 7;
pub const REPEAT: Kinds = 1 << 8;
pub const NEGATED: Kinds = 1 << 9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    Means(Meaning),
    /// Only with no other word: "Name" is a person's, "Team name" is not.
    Alone(Meaning),
    Kind(Kinds),
    Part(Part),
    Filler,
}

use Meaning::*;
use Sense::{Alone, Filler, Kind, Means};

/// Phrases are parted by spaces and written without their own, since "first name" and "firstname" are looked up alike.
const PHRASES: &[(Sense, &str)] = &[
    (
        Means(Email),
        "email emailaddress emailaddr emailid mailaddress mailadresse emailadresse adresseemail adressemail \
        courriel correo correoelectronico direccióndecorreo indirizzoemail postaelettronica emailadres adresemail epost \
        epostadress eposta sähköposti sähköpostiosoite почта электроннаяпочта адресэлектроннойпочты элпочта пошта 邮箱 \
        电子邮件 邮箱地址 電子郵件 信箱 メール メールアドレス 이메일 이메일주소 \
        ایمیل آدرسایمیل البريدالإلكتروني אימייל",
    ),
    (Alone(Email), "mail eml"),
    (
        Means(Username),
        "username userid loginname loginid logonid signinname screenname nickname accountname membername \
        memberid uname benutzername nutzername nomdutilisateur identifiant pseudo usuario nombredeusuario nomeutente \
        nomedeusuário gebruikersnaam användarnamn brugernavn brukernavn käyttäjätunnus käyttäjänimi nazwaużytkownika \
        uživatelskéjméno kullanıcıadı логин имяпользователя 用户名 账号 帳號 昵称 ユーザー名 ユーザーid ログインid 아이디 \
        felhasználónév namapengguna tênđăngnhập نامکاربری اسمالمستخدم שםמשתמש",
    ),
    (Alone(Username), "user login nick handle alias displayname uid usr account benutzer utente tunnus ник"),
    (
        Means(Password),
        "password passwd pwd passphrase passwort kennwort motdepasse contraseña senha palavrapasse \
        wachtwoord hasło heslo lösenord adgangskode kodeord passord salasana jelszó şifre parola пароль пароля 密码 密碼 \
        パスワード 비밀번호 \
        katasandi mậtkhẩu κωδικόςπρόσβασης رمزعبور گذرواژه كلمةالمرور סיסמה",
    ),
    (Alone(Password), "pass pw psw clave"),
    (
        Means(FullName),
        "fullname realname yourname contactname customername firstandlastname firstlastname \
        nameandsurname vorundnachname vollständigername nomcomplet nometprénom prénometnom nombrecompleto \
        nombreyapellidos nombreyapellido nomecompleto nomeecognome imięinazwisko volledigenaam adsoyad фио 姓名 氏名 お名前 \
        teljesnév namalengkap họvàtên họtên ονοματεπώνυμο الاسمالكامل שםמלא",
    ),
    (Alone(FullName), "name nom nombre nome naam namn navn nimi jméno meno имя 名前 이름 성명"),
    (
        Means(GivenName),
        "firstname givenname givennames firstnames forename forenames christianname fname namefirst \
        vorname prénom primeironome voornaam imię förnamn fornavn etunimi keresztnév \
        prenume namadepan الاسمالأول שםפרטי",
    ),
    (Alone(GivenName), "first given fn 名 名字"),
    (Means(MiddleName), "middlename middlenames middleinitial additionalname mname namemiddle segundonombre отчество"),
    (Alone(MiddleName), "middle mi"),
    (
        Means(FamilyName),
        "lastname surname familyname lname namelast nachname familienname nomdefamille apellido \
        apellidos cognome sobrenome apelido achternaam nazwisko efternamn efternavn etternavn sukunimi příjmení \
        priezvisko vezetéknév soyad soyadı фамилия прізвище \
        namabelakang επώνυμο نامخانوادگی اسمالعائلة שםמשפחה",
    ),
    (Alone(FamilyName), "last family ln 姓 姓氏"),
    (Means(Salutation), "salutation honorificprefix nameprefix anrede civilité aanhef"),
    (
        Means(Company),
        "company companyname organization organisation organizationname organisationname businessname \
        employer institution firma firmenname unternehmen société entreprise empresa azienda bedrijf bedrijfsnaam \
        företag yritys компания организация 公司 会社 会社名 회사 \
        nazwafirmy firmy raisonsociale ragionesociale razónsocial şirket cégnév perusahaan εταιρεία",
    ),
    (Alone(Company), "org business firm"),
    (Means(JobTitle), "jobtitle organizationtitle occupation profession beruf должность 职位"),
    (
        Means(Gender),
        "gender sex geschlecht sexe sexo género sesso geslacht płeć pohlaví pohlavie sukupuoli 性别 性別 성별",
    ),
    (Alone(Gender), "пол kön køn"),
    (
        Means(Birth),
        "birth birthday birthdate dateofbirth dob bday born geburtsdatum geburtstag naissance nacimiento \
        nascita nascimento geboortedatum urodzenia födelsedatum fødselsdato syntymäaika narození рождения деньрождения \
        生日 出生 生年月日 誕生日 생년월일",
    ),
    (
        Means(Phone),
        "phone telephone tel phonenumber contactnumber telefon telefonnummer rufnummer teléfono telefone \
        telefoon telefoonnummer telefonu puhelin puhelinnumero телефон телефона 电话 電話 전화 \
        telefonszám telepon điệnthoại sốđiệnthoại τηλέφωνο تلفن الهاتف رقمالهاتف טלפון",
    ),
    (Means(Fax), "fax telefax facsimile faxnumber faxnummer faks факс 传真 ファックス"),
    (
        Means(Website),
        "website url homepage webpage webaddress websiteaddress webseite siteweb sitioweb sitoweb сайт 网址 \
        网站 ホームページ",
    ),
    (Alone(Website), "web site www"),
    (
        Means(Street),
        "address street addr adress streetaddress addressline addressline1 address1 addr1 street1 \
        streetaddress1 postaladdress adresse anschrift straße straßeundhausnummer rue dirección calle domicilio \
        indirizzo endereço morada rua adres straat ulica ulice gatuadress osoite адрес улица 地址 住所 番地 주소 \
        alamat địachỉ διεύθυνση כתובת",
    ),
    (Alone(Street), "line1 firstline via"),
    (
        Means(Apartment),
        "apartment apt suite addressline2 address2 addr2 street2 streetaddress2 streetline2 line2 \
        secondline addresscontinued adresse2 adresszusatz complémentdadresse complemento appartement apartamento \
        квартира 建物名 部屋番号",
    ),
    (Alone(Apartment), "unit flat floor building piso"),
    (
        Means(City),
        "city town suburb locality addresslevel2 stadt wohnort ville ciudad localidad población città cidade \
        localidade woonplaats plaats miasto miejscowość město postort kaupunki şehir город місто 城市 市区町村 \
        város oraș kota thànhphố πόλη شهر المدينة עיר",
    ),
    (Alone(City), "ort stad comune 市"),
    (
        Means(State),
        "state province county region territory prefecture addresslevel1 bundesland provincia estado \
        provincie województwo область регион 省份 都道府県",
    ),
    (Alone(State), "prov 省 州"),
    (
        Means(Postcode),
        "zip zipcode postcode postalcode postal plz postleitzahl codepostal códigopostal codicepostale \
        kodpocztowy postnummer postnr postinumero psč индекс 邮编 邮政编码 郵便番号 우편번호 \
        postakodu irányítószám codpoștal kodepos کدپستی الرمزالبريدي מיקוד",
    ),
    (Alone(Postcode), "cap cp cep pincode eircode"),
    (
        Means(Country),
        "country countryname countryregion countryorregion countryterritory pays país paese nazione kraj \
        krajina země ülke страна країна 国家 국가 \
        ország negara quốcgia χώρα کشور الدولة",
    ),
    (Alone(Country), "land nation maa 国"),
    (
        Means(CardName),
        "nameoncard nameonthecard nameoncreditcard cardholder cardholdername cardholdersname cardname \
        cardowner ccname holdername nameasitappears karteninhaber titulaire titular intestatario 持卡人 カード名義",
    ),
    (
        Means(CardNumber),
        "cardnumber cardno cardnum ccnumber ccnum ccno kartennummer kreditkartennummer numérodecarte \
        númerodetarjeta númerodelatarjeta numerocarta númerodocartão kaartnummer numerkarty номеркарты 卡号 カード番号",
    ),
    (Alone(CardNumber), "card creditcard debitcard cc pan"),
    (
        Means(CardCode),
        "cvv cvc csc ccv cvn cvv2 cvc2 cv2 securitycode cardcode cardverification cardverificationcode \
        prüfnummer prüfziffer sicherheitscode cryptogramme códigodeseguridad códigodesegurança 安全码 セキュリティコード",
    ),
    (
        Means(Expiry),
        "expiration expiry expires expire exp expdate validthru validuntil goodthru ablaufdatum gültigbis \
        caducidad vencimiento scadenza validade vervaldatum срокдействия 有效期 有効期限",
    ),
    (
        Means(OneTimeCode),
        "otp totp 2fa mfa onetimecode onetimepassword onetimepasscode verificationcode \
        confirmationcode authenticationcode authcode smscode emailcode logincode digitcode bestätigungscode codedevérification \
        códigodeverificación кодподтверждения 验证码 認証コード 確認コード 인증번호",
    ),
    (
        Means(Coupon),
        "coupon promo promocode promotioncode promotionalcode discountcode voucher gutschein gutscheincode \
        cupón промокод 优惠码 クーポン",
    ),
    (Alone(Quantity), "quantity qty menge anzahl quantité cantidad quantità quantidade aantal ilość количество 数量"),
    (
        Alone(Search),
        "search query q keyword keywords searchterm suche suchen recherche rechercher buscar cerca поиск 搜索 検索",
    ),
    (
        Means(Subject),
        "subject betreff sujet objet asunto oggetto assunto onderwerp temat ämne emne aihe тема 主题 件名 제목",
    ),
    (Alone(Subject), "topic"),
    (
        Means(Message),
        "message comment comments msg enquiry inquiry feedback nachricht mitteilung kommentar commentaire \
        mensaje comentario comentarios messaggio mensagem bericht wiadomość treść meddelande besked viesti zpráva \
        сообщение комментарий 留言 メッセージ お問い合わせ内容 本文",
    ),
    (Alone(Message), "body note notes remarks question 内容"),
    (
        Means(Terms),
        "terms conditions tos eula useragreement agb nutzungsbedingungen cgu cgv términos condiciones termini \
        termos voorwaarden regulamin villkor условия условиями 条款 协议 利用規約",
    ),
    (
        Means(Newsletter),
        "newsletter newsletters subscribe mailinglist marketing offers promotions boletín nieuwsbrief \
        nyhetsbrev рассылку рассылка 订阅 メルマガ",
    ),
    (
        Means(Remember),
        "rememberme staysignedin stayloggedin keepmesignedin keepmeloggedin angemeldetbleiben \
        sesouvenirdemoi recordarme запомнить 记住我",
    ),
    (
        Means(Other),
        "captcha recaptcha hint securityquestion secretquestion answer ipaddress macaddress walletaddress \
        giftcard ext extension telextension countrycode telcountrycode dialcode callingcode maidenname placeofbirth \
        birthplace cityofbirth countryofbirth cardtype cctype addressline3 address3 housenumber streetnumber hausnummer \
        addresstype phonetype emailtype apikey accesskey secretkey token pobox leavethis leaveblank",
    ),
    (
        Kind(BILLING),
        "billing bill billto invoice rechnung rechnungs facturation facturación fatturazione factuur 账单 請求先",
    ),
    (
        Kind(SHIPPING),
        "shipping ship shipto delivery liefer lieferung versand livraison envío entrega spedizione доставки \
        收货 配送先 お届け先",
    ),
    (
        Kind(CURRENT),
        "current old existing previous aktuelles altes actuel ancien actual attuale atual huidig текущий старый \
        当前 旧 原 現在の",
    ),
    (Kind(NEW), "new neues neue nouveau nouvelle nueva nuevo nuova nova nieuw nowe новый 新 新しい"),
    (Kind(HOME), "home personal private evening landline privat"),
    (Kind(WORK), "work office business daytime"),
    (
        Kind(MOBILE),
        "mobile cell cellular cellphone mobil handy handynummer mobilnummer portable móvil celular cellulare \
        mobiel мобильный 手机 手機 携帯 휴대폰",
    ),
    (
        Kind(SECOND),
        "alternate alternative alt secondary recovery backup emergency recipient recipients friend friends \
        spouse partner parent guardian manager referrer referral referee",
    ),
    (
        Kind(REPEAT),
        "confirm confirmation conf repeat retype reenter reentered again verify verification vfy rpt twice bestätigen \
        bestätigung wiederholen wiederholung confirmer confirmez répéter confirmar confirma confirme confirmación \
        repetir repite repita conferma ripeti bevestig herhaal powtórz potwierdź bekräfta upprepa gentag bekræft \
        uudelleen vahvista повторите повтор подтвердите подтверждение ещераз 确认 再次 確認 再入力 확인 \
        tekrar ulangi konfirmasi nhậplại επιβεβαίωση تکرار تأكيد",
    ),
    (Kind(NEGATED), "not dont never no unsubscribe optout nicht keine pas"),
    (Sense::Part(Part::Day), "day dd tag tt jour día giorno dag dzień день 日"),
    (Sense::Part(Part::Month), "month mm mon mo monat mois mes mese maand miesiąc månad месяц 月"),
    (Sense::Part(Part::Year), "year yyyy yy yr jahr jjjj année año anno ano aaaa jaar rok år год 年"),
    (
        Filler,
        "your my our the a an of or and for to on in s please enter type choose select create pick provide set add \
        required optional field input fill this physical valid here what is whats number no nr num code date name id full legal primary \
        main preferred desired contact user account login customer member info information details mailing residence \
        credit debit card cc payment national txt text tb ddl fld frm form reg register signup value \
        ihr ihre dein deine bitte eingeben nummer und oder votre vos ou et de du d la le numéro su tu o y número fecha \
        data il tuo di seu sua uw je twój din ditt ваш ваше ваша введите или номер дата 请输入 请 您的 号码 号 番号 必須 任意 \
        入力 用 번호",
    ),
];

/// Every sense of each folded phrase.
pub static SENSES: LazyLock<FxHashMap<String, Vec<Sense>>> = LazyLock::new(|| {
    let mut senses = FxHashMap::<_, Vec<_>>::default();
    for (sense, phrases) in PHRASES {
        phrases.split(' ').for_each(|phrase| senses.entry(fold(phrase)).or_default().push(*sense));
    }
    senses
});
