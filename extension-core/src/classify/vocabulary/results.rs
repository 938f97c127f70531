//! What a page says after an attempt.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Wrong, "\
        incorrect*, invalid*, wrong, fail*, unsuccessful, not match, don't match, \
        doesn't match, didn't match, not recogni*, not valid, not correct, not found, \
        enter a correct, enter the correct, couldn't find, could not, unable to, denied, \
        bad, expired, falsch*, ungültig*, fehlgeschlagen, nicht korrekt, erroné*, \
        échec, échoué, incorret*, inválid*, errat*, non valid*, onjuist*, ongeldig*, felaktig*, \
        forkert, nieprawidłow*, błędn*, nesprávn*, hatalı, yanlış, geçersiz, salah, không đúng, \
        неверн*, неправильн*, невірн*, غير صحيح*, שגוי*, 错误, 錯誤, 不正确, 失败, \
        正しくありません, 間違, 誤り, 失敗, 올바르지, 잘못, 일치하지, niepoprawn*, neplatn*, \
        chybn*, hibás, helytelen, érvénytelen, greșit*, virheelli*, väärä, väärin, ugyldig*, \
        feil, ogiltig*, tidak valid, không chính xác, không hợp lệ, λάθος, λανθασμέν*, اشتباه, \
        نادرست, ไม่ถูกต้อง, गलत, 不正確, 無効, 无效, tidak berhasil, неправилен, αποτυχ*, \
        ล้มเหลว, ناموفق, verkeerd*, mislukt*, mauvais*, errad*, sbagliat*, incorect*, \
        niewłaściw*, nieudan*, neúspěšn*, neúspešn*, neodpovíd*, nezhod*, forkert*, mislyk*, \
        misslyck*, fel kod, fel lösenord, fel användarnamn, fel e post*, väärä*, epäonnistu*, \
        sikertelen*, nereușit*, eșuat*, nu corespun*, nu este valid*, nu este corect*, \
        pogrešn*, pogrešan, neisprav*, netačn*, netačan, napačn*, neteising*, nepareiz*, gagal, \
        başarısız, doğru değil, eşleşmiyor, stämmer inte, matcher ikke, samsvarer ikke, \
        stimmt nicht, thất bại, некорректн*, недействительн*, недійсн*, невдал*, грешн*, \
        грешен, невалид*, εσφαλμέν*, خاطئ*, غير صالح*, نامعتبر, صحیح نیست, ไม่ตรง, \
        一致しません, 틀립, 틀렸, 유효하지, 無效, 不匹配, 不相符, 有误, 有誤"),
    (Credentials, "\
        credential*, authentication, combination, attempt*, zugangsdaten, anmeldedaten, \
        credencia*, credenziali, учетные данные, tentativ*, intentos, *pogingen, *versuche, \
        *forsøg, *forsøk, *försök*, prób, pokus*, yrity*, kísérlet*, încercări, deneme*, \
        percobaan, попыт*, спроб, 尝试, 嘗試, 試行, 시도, inloggegevens, inloggningsuppgifter*, \
        kredensial, kimlik bilgi*, облікові дані, kontoen, kontot, contul, účet, tili, tilisi, \
        fiók*, akaun, hesabınız, račun, учетная запись, обліковий запис, λογαριασμ*, الحساب, \
        حسابك, חשבונך, บัญชี, 帐户, codi, kood, koda, kodas, kods, kódja, koodisi, kodunuz, \
        fel kod, fel lösenord, fel användarnamn, fel e post*, cod, jeton, токен, \
        トークン, كود, كلمة مرور, pengguna, brukeren, utilizatorul, користувача, акаунт, \
        المستخدم, کاربر, המשתמש, ユーザー, 사용자"),
    (TryAgain, "\
        try again, too many, erneut versuchen, réessayer, inténtalo de nuevo, tente novamente, \
        riprova, попробуйте еще раз"),
    (Benign, "\
        success*, signed out, logged out, welcome, loading, please wait, caps lock, cookie*, \
        javascript, maintenance, erfolgreich, abgemeldet, succès, éxito, sucesso, успешно, \
        成功, required, obligatoire, erforderlich, pflichtfeld, obligatorio, obrigatório, \
        obbligatorio, обязательн*, 必須, 必填, 필수, enter your, blank, empty, logged in, \
        signed in, redirect*, angemeldet, weitergeleitet, connecté, redirigi*, redirecion*, \
        låst op, låst opp, låst upp, berhasil"),
    (Required, "\
        required, obligatoire, erforderlich, obligatorio, obrigatório, obbligatorio, обязательн*, \
        必須, 필수"),
    (Right, "\
        valid, valide, valides, válido, válida, válidos, válidas, validi, validă, \
        correct*, correcto, corret*, correto, corrispond*, correspond*, \
        coincid*, zgodn*, geldig, juist, overeen, gültig, richtig, korrekt, gyldig, giltig, \
        oikein, voimassa, vastaa, poprawn*, prawidłow*, správn*, platn*, egyezik, megfelelő, \
        ispravn*, benar, betul, cocok, sepadan, khớp, соответств*, совпадает, совпадают, \
        відповіда*, збіга*, έγκυρ*, σωστ*, נכון, נכונ*"),
    (Locked, "\
        locked, blocked, disabled, suspended, deactivated, gesperrt, blockiert, deaktiviert, bloqué, \
        bloquée, verrouillé, verrouillée, désactivé, bloqueado, bloqueada, bloquejat, \
        desactivad*, desativad*, bloccat*, disabilitat*, geblokkeerd, vergrendeld, \
        uitgeschakeld, låst, blokeret, blokkert, blockerat*, blockerad, spärrat, spärrad, \
        inaktiverat, deaktiveret, deaktivert, lukittu, estetty, zablokován*, zablokowan*, \
        blokován*, uzamčen*, uzamknut*, zárolva, zárolt*, blocat*, blokiran*, užblokuot*, \
        bloķēt*, kilitli, kilitlendi, engellendi, bloke, terkunci, diblokir, dikunci, disekat, \
        bị khóa, заблокирован*, заблокован*, блокиран*, κλειδωμέν*, κλειδώθηκε, محظور, معطل, \
        مسدود, חסום, נחסם, ถูกล็อก, ロックされ, ブロックされ, 無効にす, 無効にし, 無効化, 잠겨, \
        잠겼, 차단되, 被锁定, 已锁定, 被鎖定, 已鎖定, 遭鎖定, 被禁用, 已停用"),
    (TooMany, "\
        too many, zu viele, trop de, demasiados, demasiadas, muitas, troppi, te veel, \
        for mange, för många, liian mon*, zbyt wiel*, příliš mnoho, príliš veľa, túl sok, \
        prea mult*, previše, çok fazla, terlalu banyak, quá nhiều, слишком много, \
        занадто багато, забагато, твърде много, יותר מדי, 多すぎ, 过多, 過多, 너무 많"),
    (Unable, "\
        nicht möglich, impossible, impossibile, imposibil, no se puede, no se pudo, \
        no se ha podido, não foi possível, niet mogelijk, niet gelukt, kan ikke, kunne ikke, \
        kunde inte, nie można, nie udało, nelze, nepodařilo, nem sikerült, tidak dapat, \
        không thể, невозможно, не удалось, не вдалося, δεν είναι δυνατή, ไม่สามารถ, できません, \
        수 없, 无法, 無法"),
    (Push, "\
        push*, пуш, nabízené oznámení, leküldéses, anlık bildirim*, notifikasi dorong, \
        thông báo đẩy, พุช, プッシュ, 푸시, 推送, 推播"),
    (Send, "\
        send, resend, senden, envoyer, enviar, invia, verzenden, versturen, skicka, wyślij, \
        отправить, 送信, 发送, 보내기"),
    (Approve, "\
        approve, genehmigen, freigeben, approuvez, approuver, aprueba, apruebe, aprobar, \
        aprove, aprovar, approva, goedkeuren, keur, godkänn, godkend, godkjenn, hyväksy, \
        zatwierdź, schvalte, schválit, hagyja jóvá, aprobați, onaylayın, setujui, phê duyệt, \
        одобрите, схваліть, εγκρίνετε, อนุมัติ, 承認して, 승인하, 批准, 核准"),
    (Tap, "\
        tap, respond, tippen, antworten, appuyez, répondez, pulse, pulsa, toca, toque, \
        responda, tocca, rispondi, tik, reageer, tryck, tryk, trykk, trykke, svar, svara, \
        napaut*, vastaamalla, dotknij, stuknij, odpowiedz, klepněte, odpovězte, érintse, \
        koppintson, válaszoljon, atingeți, răspundeți, dokunun, yanıt verin, ketuk, tanggapi, \
        chạm, trả lời, нажмите, ответьте, натисніть, торкніться, αγγίξτε, απαντήστε, แตะ, \
        タップ, 応答, 눌러, 응답, 点击, 輕觸, 輕按, 回應"),
    (App, "\
        authentication app, authentifizierungs app, application, applicazione, applicatie, \
        app, apps, *sapp, appen, *sappen, appli, aplica*, aplika*, anwendung, \
        alkalmazás*, uygulama*, ứng dụng, приложени*, додатк*, додаток, застосун*, програм*, \
        εφαρμογ*, تطبيق, التطبيق, แอป, アプリ, 应用, 應用, 앱, 어플"),
    (Mobile, "\
        móvel, мобільн*, κινητή, seluler, di động, มือถือ, スマートフォン, モバイル, 모바일, \
        移动设备, 行動裝置"),
    (Identity, "\
        identity, it's you, identität, identité, identidad, identidade, identità, identiteit, \
        identitet*, identitatea, jij het bent, u het bent, det är du, det er dig, det er deg, \
        bien vous, bien de vous, henkilöllisyy*, tożsamoś*, że to ty, totožnost*, jste to vy, \
        személyazonosság*, kimliğinizi, identitas, danh tính, личност*, свою особу, \
        ταυτότητά σας, هويتك, זהותך, ตัวตน, 本人, 身元, 본인, 您的身份, 你的身份, 您的身分"),
    (Choose, "\
        select, choose, pick, wählen, auswählen, sélectionnez, choisissez, selecciona, \
        seleccione, elige, elija, selecione, escolha, seleziona*, scegli, selecteer, kies, \
        välj, vælg, velg, valitse, wybierz, vyberte, válassz*, selectați, alegeți, seçin, \
        pilih, chọn, выберите, виберіть, оберіть, επιλέξτε, เลือก, 選択, 选择, 選擇, 선택"),
    (Method, "\
        *method*, *metod*, método, *factor*, *faktor*, facteur, fattore, fator, manier, sposób, \
        składnik, způsob, spôsob, *tapa, módszer*, yöntem*, phương thức, phương pháp, yếu tố, \
        способ*, спосіб, метод*, фактор*, μέθοδο*, วิธี, 方法, 方式, 要素, 因素, 방법, 요소"),
    (Authentication, "\
        authentication, authentification, authenticatie*, authentifizierung*, autentica*, \
        autentific*, autentiser*, godkendelse*, godkjenning*, todennu*, uwierzytel*, \
        hitelesít*, аутентифи*, аутентифі*, автентифі*"),
];
