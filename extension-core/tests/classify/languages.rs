//! Forms that say nothing but their labels, one language to a line.

use extension_core::field::{FormKind, Role, Role::*};

use crate::sketch::Sketch;

const ADDRESS_ROLES: [Role; 9] = [
    GivenName,
    FamilyName,
    Organization,
    Line1,
    City,
    PostalCode,
    Country,
    Phone,
    Email,
];
const ADDRESSES: &str = "\
Vorname|Nachname|Name des Unternehmens|Straße und Hausnummer|Ort|Postleitzahl|Land|Telefonnummer|E-Mail-Adresse
Prénom|Nom|Nom de l'entreprise|Numéro et nom de rue|Ville|Code postal|Pays|Numéro de téléphone|Adresse e-mail
Nombre|Apellidos|Nombre de la empresa|Dirección postal|Población|Código postal|País|Teléfono de contacto|Correo electrónico
Nome|Sobrenome|Nome da empresa|Endereço|Cidade|CEP|País|Celular|Endereço de e-mail
Nome|Cognome|Ragione sociale|Via e numero civico|Città|C.A.P.|Nazione|Numero di telefono|Indirizzo email
Voornaam|Achternaam|Bedrijfsnaam|Straatnaam|Woonplaats|Postcode|Land|Telefoonnummer|E-mailadres
Förnamn|Efternamn|Företagsnamn|Gatuadress|Ort|Postnummer|Land|Mobilnummer|E-postadress
Fornavn|Efternavn|Firmanavn|Adresse|By|Postnummer|Land|Telefon|E-mail
Etunimi|Sukunimi|Yritys|Katuosoite|Postitoimipaikka|Postinumero|Maa|Puhelinnumero|Sähköpostiosoite
Imię|Nazwisko|Nazwa firmy|Ulica i numer domu|Miejscowość|Kod pocztowy|Kraj|Numer telefonu|Adres e-mail
Jméno|Příjmení|Název firmy|Ulice a číslo popisné|Město|PSČ|Stát|Telefon|E-mailová adresa
Keresztnév|Vezetéknév|Cégnév|Utca, házszám|Település|Irányítószám|Ország|Telefonszám|E-mail cím
Prenume|Nume|Companie|Adresă|Oraș|Cod poștal|Țară|Număr de telefon|Adresă de email
Adınız|Soyadınız|Şirket adı|Adres|Şehir|Posta kodu|Ülke|Cep telefonu|E-posta adresi
Имя|Фамилия|Название компании|Улица, дом, квартира|Город|Почтовый индекс|Страна|Контактный телефон|Электронная почта
Ім'я|Прізвище|Назва компанії|Вулиця|Місто|Поштовий індекс|Країна|Номер телефону|Електронна пошта
ΟΝΟΜΑ|Επώνυμο|Εταιρεία|Διεύθυνση|Πόλη|Τ.Κ.|Χώρα|Τηλέφωνο|Διεύθυνση email
الاسم الأول|اسم العائلة|اسم الشركة|عنوان الشارع|المدينة|الرمز البريدي|الدولة|رقم الهاتف|البريد الالكتروني
שם פרטי|שם משפחה|שם החברה|כתובת|עיר|מיקוד|מדינה|מספר טלפון|דוא\"ל
पहला नाम|उपनाम|कंपनी का नाम|पता|शहर|पिन कोड|देश|मोबाइल नंबर|ईमेल पता
Nama depan|Nama belakang|Nama perusahaan|Alamat lengkap|Kota|Kode pos|Negara|Nomor telepon|Alamat email
Tên|Họ|Tên công ty|Địa chỉ|Thành phố|Mã bưu điện|Quốc gia|Số điện thoại|Địa chỉ email
ชื่อ|นามสกุล|ชื่อบริษัท|ที่อยู่|เมือง|รหัสไปรษณีย์|ประเทศ|เบอร์โทรศัพท์|ที่อยู่อีเมล
名|姓|公司名称|详细地址|城市|邮政编码|国家/地区|手机号码|电子邮箱
お名前（名）|お名前（姓）|会社名|番地|市区町村|郵便番号|国|電話番号|Ｅメールアドレス
이름|성(姓)|회사명|주소|도시|우편번호|국가|휴대폰 번호|이메일 주소";

const CARD_ROLES: [Role; 4] = [CardName, CardNumber, CardExp, CardCvc];
const CARDS: &str = "\
Karteninhaber|Kreditkartennummer|Ablaufdatum|Sicherheitscode
Nom figurant sur la carte|N° de carte|Date d'expiration|Cryptogramme visuel
Nombre en la tarjeta|Número de tarjeta|Fecha de caducidad|Código de seguridad
Nome impresso no cartão|Número do cartão|Data de validade|Código de segurança
Nome sulla carta|Numero della carta|Data di scadenza|Codice di sicurezza
Naam op de kaart|Kaartnummer|Vervaldatum|Beveiligingscode
Namn på kortet|Kortnummer|Utgångsdatum|Säkerhetskod
Imię i nazwisko na karcie|Numer karty|Data ważności|Kod zabezpieczający
Jméno na kartě|Číslo karty|Platnost|Bezpečnostní kód
Kart üzerindeki isim|Kart numarası|Son kullanma tarihi|Güvenlik kodu
Имя владельца|Номер карты|Срок действия|Код безопасности
الاسم على البطاقة|رقم البطاقة|تاريخ الانتهاء|رمز الأمان
Nama pada kartu|Nomor kartu|Masa berlaku|Kode keamanan
持卡人姓名|信用卡号|有效期|安全码
カード名義|カード番号|有効期限|セキュリティコード
카드 소유자 이름|카드 번호|유효기간|보안 코드";

/// The account, the password, the button that signs in, the one that signs up, and a code.
const ACCOUNTS: &str = "\
Nome utente|Password|Accedi|Registrati|Codice di verifica
Usuário|Senha|Entrar|Cadastre-se|Código de verificação
Gebruikersnaam|Wachtwoord|Inloggen|Account aanmaken|Verificatiecode
Användarnamn|Lösenord|Logga in|Skapa konto|Verifieringskod
Käyttäjätunnus|Salasana|Kirjaudu sisään|Rekisteröidy|Vahvistuskoodi
Nazwa użytkownika|Hasło|Zaloguj się|Załóż konto|Kod weryfikacyjny
Uživatelské jméno|Heslo|Přihlásit se|Zaregistrovat se|Ověřovací kód
Felhasználónév|Jelszó|Bejelentkezés|Regisztráció|Ellenőrző kód
Kullanıcı adı|Şifre|Giriş yap|Üye ol|Doğrulama kodu
Ім'я користувача|Пароль|Увійти|Зареєструватися|Код підтвердження
Όνομα χρήστη|Κωδικός πρόσβασης|ΣΥΝΔΕΣΗ|Εγγραφή|Κωδικός επαλήθευσης
اسم المستخدم|كلمة المرور|تسجيل الدخول|إنشاء حساب|رمز التحقق
שם משתמש|סיסמה|התחברות|הרשמה|קוד אימות
Nama pengguna|Kata sandi|Masuk|Daftar|Kode verifikasi
Tên đăng nhập|Mật khẩu|Đăng nhập|Đăng ký|Mã xác minh
ชื่อผู้ใช้|รหัสผ่าน|เข้าสู่ระบบ|สมัครสมาชิก|รหัสยืนยัน
使用者名稱|密碼|登入|註冊|驗證碼
ユーザーＩＤ|パスワード|ログインする|アカウントを作成|確認コード";

#[test]
fn addresses() {
    assert_eq!(
        misread(ADDRESSES, FormKind::Address, &ADDRESS_ROLES),
        [""; 0]
    );
}

#[test]
fn cards() {
    assert_eq!(misread(CARDS, FormKind::Checkout, &CARD_ROLES), [""; 0]);
}

#[test]
fn logins_sign_ups_and_codes() {
    let is_misread = |line: &&str| {
        let labels: Vec<&str> = line.split('|').collect();
        let sent_by = |button| {
            Sketch::new()
                .form("")
                .text(labels[0])
                .password(labels[1])
                .submit(button)
                .forms()
        };
        sent_by(labels[2]) != [(FormKind::Login, vec![Username, Password])]
            || sent_by(labels[3]) != [(FormKind::SignUp, vec![Username, NewPassword])]
            || Sketch::new().text(labels[4]).forms() != [(FormKind::Code, vec![Totp])]
    };
    assert_eq!(
        ACCOUNTS.lines().filter(is_misread).collect::<Vec<_>>(),
        [""; 0]
    );
}

/// The lines whose labels do not make one such form, each with what they do make.
fn misread(lines: &str, kind: FormKind, roles: &[Role]) -> Vec<String> {
    let read = |line: &str| {
        let forms = line
            .split('|')
            .fold(Sketch::new().form(""), Sketch::text)
            .forms();
        (forms != [(kind, roles.to_vec())]).then(|| format!("{line}: {forms:?}"))
    };
    lines.lines().filter_map(read).collect()
}
