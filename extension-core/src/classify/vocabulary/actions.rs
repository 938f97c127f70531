//! What a form or a button does.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Login, "\
        *login*, *logon*, *signin*, sign on, log me in, sign me in, authenticate, auth, \
        session, sessions, registered user*, registered customer*, returning customer*, \
        existing customer*, welcome back, anmelden, anmeldung, einloggen, connexion, connecter, \
        connectez*, identifiez*, s'identifier, iniciar sesión, inicia sesión, inicio de sesión, \
        iniciar sessão, entrar, ingresar, ingresa, acceder, acceso, acessar, acesse, accedi, \
        accesso, entra, inloggen, aanmelden, logga in, log ind, logg inn, kirjaudu*, zaloguj*, \
        logowanie, přihlá*, prihlá*, belépés, bejelentkezés, autentificare, giriş*, masuk, \
        đăng nhập, войти, вход, авториз*, увійти, вхід, σύνδεση, είσοδος, تسجيل الدخول, دخول, \
        ورود, התחבר*, כניסה, เข้าสู่ระบบ, 登录, 登入, 登陆, ログイン, サインイン, 로그인, \
        prijava, prijavi*, prisijung*, sisene, logi sisse, conectar*, conectare, identificar*, \
        identification, intră, влез*, ingreso, 登錄, log into, sign into, anmelde*, se loguer, \
        inicie sesión, inicie sessão, faça login, accedere, autentica*, logga på, log på, \
        logg på, kirjautu*, logowania, loguj, bejelentkez*, autentific*, oturum aç*, \
        ielogoties, pieslēgties, ieiet, пријава, пријави*, увійдіть, войдите, συνδεθείτε, \
        लॉगिन, लॉग इन, साइन इन, লগইন, ลงชื่อเข้าใช้, log masuk, déjà client, déjà inscrit*, \
        déjà membre, ya soy cliente, já sou cliente, bereits kunde, ich bin kunde, \
        sono già cliente, signing in, logging in, already registered, already have, already a, \
        already got, have an account, existing user*, bereits registriert, schon registriert, \
        bereits ein konto, schon ein konto, déjà un compte, ya tienes, ya tengo, \
        ya estás registrado, já tem, já tenho, já possui, hai già, già registrato, \
        al een account, masz już konto, уже зарегистрирован*, уже есть аккаунт, 已有账号, \
        已有帐号, お持ちの方, 이미, zalogować, logge på, logge inn, ввійти, sisäänkirjautu*"),
    (Already, "\
        already registered, already have, already a, already got, have an account, \
        existing user*, bereits registriert, schon registriert, bereits ein konto, \
        schon ein konto, bereits kunde, déjà inscrit*, déjà un compte, déjà client, \
        déjà membre, ya tienes, ya tengo, ya estás registrado, ya soy cliente, já tem, \
        já tenho, já possui, já sou cliente, hai già, già registrato, al een account, \
        masz już konto, уже зарегистрирован*, уже есть аккаунт, 已有账号, 已有帐号, お持ちの方, \
        이미"),
    (SignUp, "\
        *signup*, *regist*, reg, regform, sign me up, join*, enrol*, create, create account, \
        createaccount*, create an account, new account, new customer*, new user*, new member*, \
        open account, get started, free trial, become a member, erstellen, neukunde*, inscri*, \
        s'inscrire, créer, créez, crear, crea, criar, cadastr*, iscriv*, aanmaken, skapa, \
        opret*, rekister*, zarejestruj*, rejestr*, załóż, zaregistr*, regisztr*, kayıt, kaydol, \
        üye ol, daftar, đăng ký, *регистр*, создать, *реєстр*, εγγραφή, إنشاء, ثبت نام, הרשמה, \
        สมัคร, 注册, 註冊, 登録, 新規, 作成, 가입, załóż konto, utwórz, vytvořit, luo tili, \
        bli medlem, înregistr*, inregistr*, hesap oluştur, buat akun, tạo tài khoản, 申し込, \
        申込, start trial, start your trial, sign up free, create profile, nouveau client, \
        nouveau compte, nuevo cliente, nueva cuenta, nuevo usuario, nova conta, novo cliente, \
        nuovo account, nuovo cliente, neues konto, konto eröffnen, konto anlegen, \
        mitglied werden, nieuw account, nowe konto, nový účet, cont nou, creează, creare, \
        skapa konto, bli kund, reģistr*, hesap aç, mendaftar, pendaftaran, створити, \
        δημιουργία, حساب جديد, عضویت, הירשם, צור חשבון, ลงทะเบียน, साइन अप, खाता बनाएं, 创建, \
        建立, 만들기, creating, signing up"),
    (Change, "\
        change*, update*, ändern, modifier, changer, cambiar, cambia, alterar, wijzig*, zmień, \
        değiştir, изменить, смен*, 修改, 更改, 変更, 변경, modifica, mudar, trocar, zmiana, \
        změn*, zmeniť, ändra, byt, skift, endre, vaihda, módosít*, schimb*, ubah, ganti, đổi, \
        змінити, αλλαγή, تغيير, تغییر, שינוי, เปลี่ยน"),
    (Forgot, "\
        *forgot*, forget*, lost*, reset*, recover*, remind*, retriev*, restore, trouble, can't, \
        cannot, *vergessen, zurücksetzen, oubli*, réinitialis*, perdu, olvid*, recuper*, \
        restablec*, esquec*, redefinir, dimenticat*, vergeten, glömt, glemt, unohdit*, \
        nie pamiętam, przypomn*, zapomn*, zapomen*, elfelejt*, unuttum, lupa, quên, забыл*, \
        восстанов*, напомн*, сброс*, забули, نسيت, فراموش, שכחת*, ลืม, 忘记, 忘記, 找回, 重置, \
        忘れ, 再設定, 찾기, 재설정, sendpassword, sendpass, lostpass*, lostpw, wiederherstell*, \
        récupér*, ripristin*, reimposta*, herstel*, odzysk*, zresetuj, obnov*, zabud*, \
        zaboravi*, pozabi*, återställ*, nulstil*, tilbakestill*, unoht*, palauta, emlékeztet*, \
        uitat, sıfırla*, pamirš*, primin*, aizmirs*, unusta*, забрав*, віднов*, ξεχάσατε, \
        ξέχασα, استعادة, بازیابی, שחזור, भूल, 잊으셨, 重設"),
    (Remember, "\
        *remember*, keep me, stay signed in, stay logged in, keep me signed in, \
        keep me logged in, persist*, autologin, angemeldet bleiben, merken, souvenir, \
        rester connecté, recordar*, recuérdame, lembr*, manter, ricorda*, onthoud*, kom ihåg, \
        zapamiętaj, hatırla, запомнить, чужой компьютер, 记住, 記住, 自动登录, 保持, \
        自動ログイン, 유지, eingeloggt bleiben, recordarme, mantener, mantenha, resta connesso, \
        rimani, ingelogd blijven, aangemeld blijven, husk, muista, zapamatovat, zapamätať, \
        pamatuj, nie wylogowuj, emlékezz*, jegyezz*, ține mă minte, ingat, ghi nhớ, запам'ят*, \
        запомни, تذكرني, זכור, จดจำ, 저장, 記憶"),
    (Terms, "\
        terms, agree*, accept*, tos, consent, agb, nutzungsbedingungen, akzeptiere, j'accepte, \
        conditions, acepto, términos, aceito, termos, accetto, akkoord, regulamin*, соглас*, \
        принимаю, 同意, 利用規約, 동의, privacy policy, datenschutz*, voorwaarden, condizioni, \
        podmínk*, souhlas*, súhlas*, akceptuj*, villkor*, vilkår, elfogadom, kabul, setuju, \
        đồng ý, погодж*"),
    (Newsletter, "\
        *newsletter*, *subscri*, mailing list, abonn*, suscri*, boletín, nieuwsbrief, подпис*, \
        рассылк*, 订阅, メルマガ, 구독, odberu, odběr*, novinek, noviniek, hírlevél, bülten*, \
        nyhetsbrev, nyhedsbrev, uutiskirje, infolettre, mailchimp, mc embedded, maillist, \
        mailinglist, email list, enews, ezine, email updates, email alerts, novedades, boletim, \
        assine, biuletyn, підпис*, розсилк*, бюлетин, naujienlaišk*, メールマガジン, 訂閱, \
        電子報, 뉴스레터"),
    (Search, "\
        *search*, q, query, keyword*, filter*, find, suche*, suchbegriff, recherch*, buscar, \
        busca, búsqueda, pesquis*, cerca, ricerca, zoek*, sök, søg, szukaj, hledat, ara, \
        поиск*, найти, искать, بحث, جستجو, חיפוש, 搜索, 搜尋, 検索, 검색, srch, suchen, \
        chercher, procurar, hae, haku, keresés, keres, caută, căutare, hľadať, vyhled*, \
        wyszuk*, arama, cari, tìm kiếm, пошук, търс*, pretra*, ieško*, paieška, meklēt, otsi, \
        αναζήτηση, ค้นหา, खोज"),
    (Next, "\
        next, continue, proceed, submit*, go, ok, enter, send, done, save, unlock, weiter, \
        fortfahren, absenden, senden, speichern, suivant, continuer, valider, envoyer, \
        siguiente, continuar, enviar, avançar, próximo, avanti, continua, invia, volgende, \
        doorgaan, verder, nästa, fortsätt, dalej, devam, ileri, далее, продолжить, التالي, \
        下一步, 继续, 提交, 确定, 次へ, 続行, 送信, 다음, 계속, seguir, prosseguir, prosegui, \
        ga verder, kontynuuj, pokračovat, pokračovať, další, tovább, continuă, jatka, seuraava, \
        neste, fortsett, næste, fortsæt, lanjut*, berikutnya, tiếp*, далі, продовжити, \
        συνέχεια, επόμενο, متابعة, ادامه, המשך, הבא, ถัดไป, आगे, 繼續, 下一個, fortzufahren, \
        continuare, fortsätta, fortsette, fortsætte, kontynuować, folytatáshoz, melanjutkan"),
    (Pay, "\
        pay, payment*, purchase, buy, place order, checkout, donate, bezahlen, zahlung*, \
        kaufen, payer, paiement, pagar, pago, pagamento, paga, betalen, оплат*, 支付, 支払, \
        결제, pay now, complete order, confirm order, bestellen, zahlungspflichtig, commander, \
        comprar, finalizar, acquista, afrekenen, betaling, betala, betal, zapłać, płatność, \
        kupuję, zaplatit, platba, fizetés, plătește, öde, ödeme, bayar, pembayaran, thanh toán, \
        πληρωμή, الدفع, ادفع, תשלום, ชำระเงิน, 付款, 購入, 注文, zahlart, betaalgegevens"),
    (Payment, "\
        payment*, zahlung*, zahlart, paiement, pago, pagamento, betaling, betaalgegevens, \
        płatność, platba, ödeme, оплат*, 支付, 支払, 결제"),
    (Aside, "\
        show, hide, reveal, toggle, eye, visibility, cancel*, close, back, clear, help, resend, \
        edit, menu, language, cookie*, dismiss, skip, another, different, other, instead, more, \
        refresh, reload, guest, anzeigen, abbrechen, zurück, schließen, afficher, masquer, \
        annuler, retour, fermer, mostrar, ocultar, cancelar, volver, voltar, mostra, annulla, \
        показать, отмена, назад, 显示, 取消, 表示, 戻る, 취소, renvoyer, reenviar, \
        erneut senden, verbergen, ausblenden, nascondi, indietro, annuleren, terug, toon, \
        anuluj, pokaż, wstecz, zpět, avbryt, iptal, geri, göster, скрыть, 返回, 重新发送, \
        キャンセル"),
    (Provider, "\
        google, facebook, apple, microsoft, github, gitlab, twitter, linkedin, sso, \
        single sign on, oauth*, openid, saml, social, magic link, qr"),
    (With, "with, using, via, mit, avec, con, com, met, через"),
    (And, "and, und, et, y, e, a, i, и, en, och, og, ve"),
    (Or, "or, oder, ou, o, of, eller, lub, veya, или, 或, または, 또는"),
];
