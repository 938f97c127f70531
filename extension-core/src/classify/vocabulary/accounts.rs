//! Accounts.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Username, "\
        *username*, *userid*, user, usr, uname, uid, login name, login id, logon id, \
        logon name, sign in name, screen name, nick*, pseudo, pseudonyme, handle, alias, \
        member name, member id, account name, account id, online id, customer id, client id, \
        access id, benutzer*, nutzername, anmeldename, kennung, identifiant*, \
        nom d'utilisateur, utilisateur, usuario, nombre de usuario, nome de usuário, \
        utilizador, nome utente, utente, gebruiker*, användarnamn, brugernavn, brukernavn, \
        käyttäjätunnus, nazwa użytkownika, użytkownik, uživatelské jméno, přihlašovací jméno, \
        felhasználó*, utilizator, kullanıcı adı, kullanıcı, nama pengguna, tên đăng nhập, \
        логин*, логін, имя пользователя, пользователь, ник, όνομα χρήστη, اسم المستخدم, \
        نام کاربری, שם משתמש, ชื่อผู้ใช้, 用户名, 用戶名, 使用者名稱, 账号, 帐号, 帳號, 账户, \
        登录名, 会员名, ユーザー名, ユーザ名, ユーザーid, ログインid, 会員id, 아이디, \
        사용자 이름, vartotojo vardas, lietotājvārds, kasutajanimi, korisničko ime, \
        uporabniško ime, потребител*, používateľ*, tunnus, mitgliedsname, tài khoản, användar*, \
        उपयोगकर्ता, user id, usuari, nom d'usuari, nome utilizzatore, nume utilizator, \
        nume de utilizator, prihlasovacie meno, užívateľ*, uživatel*, azonosító, korisnik, \
        korisničko*, корисничко име, ім'я користувача, користувач, kasutaja*, käyttäjä*, \
        bruger, bruker, inlognaam, loginnaam, id pengguna, tên tài khoản, tên người dùng, \
        用户id, 用戶, 用户, 会員番号, 會員帳號, 로그인 id, 사용자명, member login, membername, \
        gamertag, zugangsname, teilnehmer*, netid"),
    (Account, "\
        account, acct, id, identifier, identity, member*, customer number, client number, \
        account number, kundennummer, konto, compte, cuenta, conta, cpf, dni, rut, аккаунт, \
        アカウント, 会員番号, 계정, customer no, membership*, mitgliedsnummer, klantnummer, \
        numéro client, número de cliente, codice cliente, numer klienta, hesap, akun, 賬戶, \
        帳戶, рахунок, حساب, חשבון"),
    (Password, "\
        *password*, *passwd*, *pwd*, pass, pw, psw*, passw, pword, passphrase, *passwort*, \
        *kennwort*, mot de passe, mdp, contraseña, clave, *senha*, palavra passe, *wachtwoord*, \
        lösenord*, adgangskode, passord, salasana, hasło, hasła, heslo, jelszó, parola, şifre*, \
        kata sandi, mật khẩu, парол*, κωδικός πρόσβασης, كلمة المرور, كلمة السر, رمز عبور, \
        סיסמה, पासवर्ड, รหัสผ่าน, 密码, 密碼, パスワード, 비밀번호, slaptažodis, parole, \
        parool, lozinka, geslo, kodeord, contrasenya, κωδικός, گذرواژه, 口令, passwrd, pasword, \
        pswd, passe, motdepasse, contrasena, passwd, hesla, jelszavad, jelszavát, parolă, \
        parolei, salasanan, salasanasi, slaptažod*, lozink*, лозинка, şifre, sandi, katalaluan, \
        συνθηματικό, رمز المرور, کلمه عبور, סיסמא, הסיסמה, পাসওয়ার্ড, 암호, passordet, \
        adgangskoden, newpass*, newpwd, oldpass*, oldpwd, repass*, repwd, 原密码, sendpassword"),
    (Pin, "pin, pin code, 暗証番号"),
    (Current, "\
        current*, old, oldpass*, oldpwd, existing, previous, aktuell*, altes, bisherig*, \
        actuel, ancien, actual, anterior, atual, attuale, vecchia, huidig*, obecne, stare, \
        mevcut, текущ*, стар*, 当前, 旧, 原密码, 現在, 현재, 기존, stávající, současné, \
        původní, jelenlegi, régi, nuvarande, nåværende, nuværende, nykyinen, vanha, eski, \
        actuală, veche, oude, antiga, antigua, aktualne, поточн*, hiện tại, lama, saat ini, 舊, \
        目前, الحالية, נוכחית"),
    (New, "\
        new, newpass*, newpwd, choose, pick, desired, set, neu, neues, nouveau, nueva, nuevo, \
        nova, nuova, nieuw*, nytt, nowe, nové, yeni, нов*, придумайте, 新, 设置, 새, nouvelle, \
        novo, nuovo, neuen, ny, uusi, új, nouă, baru, mới, ใหม่, νέο*, الجديدة, جديدة, جدید, \
        חדשה, choisissez, wählen, elige, escolha, scegli, kies"),
    (Confirm, "\
        *confirm*, conf, repeat*, retype*, re enter*, again, repass*, repwd, *wiederhol*, \
        *bestätig*, répét*, repet*, repit*, conferma*, ripeti, bevestig*, herhaal, bekräfta, \
        powtórz, potwierdź, tekrar, повтор*, подтвер*, еще раз, 确认, 確認, 再次, 再入力, 확인, \
        reenter*, re type, 2nd time, once more, erneut, nochmal*, ressaisi*, retapez, znovu, \
        potvr*, zopak*, opakov*, megerősít*, újra, mégegyszer, ismét, gentag, bekræft*, gjenta, \
        bekreft*, upprepa, vahvista, uudelleen, ponov*, pakartok*, ulangi, konfirmasi, \
        xác nhận, nhập lại, підтверд*, επιβεβαίωση, تأكيد, تکرار, אימות, ยืนยัน, 重复, 重複"),
    (PasswordRules, "\
        at least, characters, strength, uppercase, mindestens, zeichen, caractères, caracteres, \
        caratteri, символов, 文字以上"),
    (Code, "\
        code, codes, token, código, codice, kod, kode, koodi, kód, код*, コード, 코드, رمز, \
        קוד, mã, kódot, kodu, koden, codul, κωδικός επαλήθευσης, کد, รหัส, कोड, 验证码, 驗證碼, \
        校验码, *code, *kod, *kode, *koodi, 確認コード, bestätigungscode, verification number"),
    (OneTime, "\
        *otp, otp*, *totp*, 2fa, mfa, tfa, two factor, 2 factor, second factor, multi factor, \
        two step, 2 step, one time, one time password, onetimecode, authenticator, \
        authentication code, auth code, login code, sign in code, sms code, digit code, \
        einmal*, zwei faktor*, usage unique, deux facteurs, deux étapes, dos pasos, \
        dos factores, duas etapas, dois fatores, due fattori, одноразов*, двухфактор*, \
        код из смс, 动态码, 动态密码, 短信验证码, 两步验证, ワンタイム, ワンタイムパスワード, \
        認証コード, 段階認証, 인증번호, 인증 코드, 2 fa, two fa, twofactor*, 2sv, six digit, \
        6 digit, 6 stellig*, sechsstellig*, 6 chiffres, six chiffres, 6 dígitos, seis dígitos, \
        6 cifre, 6 cijfer*, 6 cyfrow*, 6 haneli, 6 значн*, шестизначн*, 6 位, 6 桁, 6 자리, \
        authentication app, authentifizierungscode, authentifizierungs app, \
        authentification à deux, double authentification, code d'authentification, \
        código de autenticación, código de autenticação, codice di autenticazione, \
        authenticatiecode, autenticador, tweestaps*, tweefactor*, dwuskładnik*, dwuetap*, \
        jednorazow*, jednorázov*, dvoufáz*, dvoufaktor*, engångs*, engangs*, tvåfaktor*, \
        tvåstegs*, tofaktor*, totrinn*, kertakäyttö*, kaksivaihei*, kétlépcsős, kétfaktoros, \
        tek kullanımlık, iki adımlı, iki faktörlü, un solo uso, uso único, monouso, \
        dua langkah, dua faktor, hai bước, двухэтапн*, двофактор*, код из sms, смс код, 兩步驟, \
        双重验证, 雙重驗證, 二要素, 身份验证器, 2단계, 일회용, sms kod, sms tan, mtan, \
        código sms, code sms, otc, multifactor, multifaktor*, multifacteur*, second facteur, \
        segundo factor, doble factor, dois passos, 2 étapes, 2 pasos, 2 passos, 2 etapas, \
        due passaggi, due fasi, 2 staps*, 2 steg*, 2 trin*, zweistufig*, zwei schritten, \
        doi factori, doi pași, dvojfaktor*, dvojfáz*, dvofaktor*, dvostopenj*, dva koraka, мфа, \
        2 fasi, 2 langkah, 2 adım*, iki aşamalı, 2 bước, hai yếu tố, двоетапн*, многофактор*, \
        двустепен*, δύο παραγόντων, δύο βημάτων, δύο βήματα, بخطوتين, المصادقة الثنائية, \
        دو مرحله*, דו שלבי, สองปัจจัย, สองขั้นตอน, 2 ขั้นตอน, 多要素, 双因素, 雙因素, 多因素, \
        二階段, 兩階段"),
    (Passcode, "passcode"),
    (Verify, "\
        verif*, validat*, vérif*, bestätigungscode, weryfik*, doğrulama, подтверждения, 验证, \
        驗證, 確認コード, 認証, 인증, verifizier*, overovac*, ellenőrző*, vahvistus*, \
        bekräftelse*, bekræftelse*, bekreftelse*, підтвердження, xác minh, xác thực, \
        επαλήθευσης, التحقق, تایید, אימות, सत्यापन, 校验码, 验证码, 驗證碼, \
        κωδικός επαλήθευσης, verification number, ověřen*, ověřov*, ověřte, ověřit, zweryfik*, \
        varmen*, igazol*, επαληθ*, memverifikasi"),
    (Sent, "\
        sent, texted, gesendet, geschickt, envoyé, enviado, enviamos, inviato, отправ*, 已发送, \
        送信しました, emailed, verstuurd, gestuurd, verzonden, wysłaliśmy, wysłan*, odeslali, \
        skickat, sendt, gönderil*, gönderdik, dikirim, đã gửi, надісла*, 보냈, 전송, 发送至, \
        已傳送, gesandt, verschickt, versendet, envoyée, enviada, envió, enviat, inviata, \
        spedito, wysyłamy, odeslán*, odoslan*, odoslali, poslali, poslan*, poslat, poslata, \
        zaslán*, skickats, skickade, sendte, lähetet*, lähetimme, küldtük, küldtünk, elküld*, \
        küldött, trimis*, dikirimkan, mengirim*, dihantar, menghantar, được gửi, відправ*, \
        изпрат*, послали, išsiųst*, išsiunt*, nosūtī*, saadeti, saatsime, στάλθηκε, σταλεί, \
        στείλαμε, تم إرسال, أرسلنا, ارسال شد*, ارسال کرد*, נשלח*, שלחנו, भेजा, ได้ส่ง, ถูกส่ง, \
        เราส่ง, ที่ส่ง, 送信され, 送信した, 送られ, 보내드, 보낸, 보냄, 발송, 发送了, 发送到, \
        发送给, 已發送, 發送至, 發送到, 傳送至, 傳送到, 傳送給, gönderdiğ*"),
    (Backup, "\
        backup, recovery code, scratch, recovery key, recovery codes, wiederherstellungscode, \
        code de récupération, code de secours, código de recuperación, código de recuperação, \
        резервный код, 恢复码, リカバリーコード"),
    (Captcha, "\
        *captcha*, turnstile, arkose*, robot, human, security check, characters shown, \
        code shown, in the image, in the picture, image code, anti spam, imgcode, checkcode, \
        картинк*, капча, 图形验证码, 画像認証, 보안문자, antispam, spamschutz, \
        sicherheitsabfrage, anti robot, from the image, from the picture, text in the box, \
        letters shown, code above, code below, aus dem bild, de l'image, de la imagen, \
        da imagem, z obrázku, z obrazka, 图片验证码, 圖形驗證碼, turing"),
    (Passkey, "\
        passkey*, security key, webauthn, touch id, face id, windows hello, \
        sicherheitsschlüssel, clé d'accès, clé de sécurité, llave de acceso, clave de acceso, \
        chave de acesso, ключ доступа, 通行密钥, パスキー, 패스키, clave de seguridad, \
        llave de seguridad, clau d'accés, clau de seguretat, chave de segurança, \
        chiave di sicurezza, chiave di accesso, beveiligingssleutel*, toegangssleutel*, \
        wachtwoordsleutel*, säkerhetsnyckel*, inloggningsnyckel*, sikkerhedsnøgle*, \
        adgangsnøgle*, sikkerhetsnøkkel*, passnøkkel*, suojausavai*, turva avai*, \
        todennusavai*, pääsyavai*, klucz dostępu, klucza dostępu, klucz bezpieczeństwa, \
        klucza bezpieczeństwa, klucz zabezpiecz*, klucza zabezpiecz*, bezpečnostní klíč*, \
        bezpečnostního klíč*, přístupový klíč*, přístupového klíč*, přístupovým klíč*, \
        bezpečnostný kľúč*, prístupový kľúč*, prístupovým kľúč*, biztonsági kulcs*, \
        hozzáférési kulcs*, cheie de securitate, cheia de securitate, cheie de acces, \
        cheia de acces, güvenlik anahtar*, geçiş anahtar*, kunci keamanan, kunci keselamatan, \
        kunci sandi, kunci laluan, khóa bảo mật, khóa truy cập, ключа доступа, ключом доступа, \
        ключ безопасности, ключа безопасности, ключ доступу, ключа доступу, ключ безпеки, \
        ключа безпеки, захисний ключ, κλειδί ασφαλείας, κλειδιού ασφαλείας, κλειδί πρόσβασης, \
        مفتاح الأمان, مفتاح المرور, مفتاح مرور, کلید امنیتی, کلید عبور, מפתח אבטחה, מפתח גישה, \
        พาสคีย์, คีย์ความปลอดภัย, คีย์รักษาความปลอดภัย, 安全密钥, 安全金鑰, 安全性金鑰, \
        通行密鑰, 通行金鑰, セキュリティキー, セキュリティーキー, 보안 키"),
    (Use, "\
        use, insert, touch, tap, waiting, follow, verwende*, utilis*, usa, usar, utiliza*, \
        использ*, 使用, 사용, steek, sett inn, introduceți, koristite, használat*, kullanma*, \
        käyttämään, insérez, insira, inserisci, inserire, introduzca, folos*, gebruik, \
        gebruiken, brug, bruge, bruk, bruke, använd, använda, käytä, użyj, użycie, włóż, použ*, \
        vložte, használja, kullanın, gunakan, menggunakan, sử dụng, використ*, вставьте, \
        вставте, χρησιμοποι*, استخدم, השתמש, 插入, 挿入, 삽입"),
    (Offer, "\
        add, set up, setup, manage, faster, next time, hinzufügen, einrichten, ajouter, añadir, \
        adicionar, 添加, 追加, añade, afegeix, voeg, agregar, agrega, adicione, aggiungi, \
        ajoutez, toevoegen, dodaj, přidat, pridať, lägg till, legg til, tilføj, lisää, \
        hozzáadás*, adaugă, adăugați, ekle, tambah*, thêm, добавить, добавьте, додати, додайте, \
        προσθήκη, إضافة, افزودن, הוסף, הוספת, เพิ่ม, 추가, schneller, plus rapide*, más rápid*, \
        mais rápid*, sneller, szybciej, snabbare, быстрее"),
];
