//! Letters that are looked for anywhere in a text. Most rule a reading out, where a loose match
//! does less harm than a missed one.

/// Requests that need no other sign.
pub const APPROVAL: &str = "\
    approve sign|approve the sign|approve this sign|approve the login|approve this login|\
    approve your login|approve the request|waiting for approval|check your phone|\
    check your device|tap yes|sent a notification|sent a push|push notification sent|\
    open your authenticator|verify it's you|verify that it's you|confirm it's you|\
    confirm that it's you|verify your identity|confirm your identity|anmeldeanforderung|\
    anmeldung bestätigen|anmeldung freigeben|identität bestätigen|approuver la demande|\
    vérifiez votre identité|confirmez votre identité|aprobar la solicitud|verifica tu identidad|\
    comprobar su identidad|aprovar solicitação|verifique sua identidade|approva la richiesta|\
    verifica la tua identità|подтвердите вход|サインイン要求を承認|批准登录|로그인 요청 승인|\
    check for a duo push";

/// Narrower than the concept, which also covers "again".
pub const CONFIRM: &str = "\
    confirm|conferm|konfirm|bestätig|bevestig|bekräft|bekræft|bekreft|vahvist|potwierd|potvr|\
    erősít|onayla|xác nhận|подтверд|підтверд|επιβεβαι|ยืนยัน|確認|确认|확인";

pub const BY_TEXT: &str = "sms|смс|text message|短信|簡訊|문자 메시지";

pub const CODE_MAKER: &str = "\
    authenticator|autenticador|authentificateur|autentifikátor|аутентификатор|totp|generat|\
    générat|généré|generad|gerad|generier|generer|generov|generow|generee|generuo|generaa|ģener|\
    генер|sovellu|applikas|اپلیکیشن|אפליקצי|验证器|驗證器";

/// Turning a factor on or off, or taking it away.
pub const SWITCH: &str = "\
    enable|disable|turn on|turn off|activ|aktiv|ativar|ativad|attiva|habilit|abilita|inschakel|\
    uitschakel|geschakeld|włącz|wyłącz|zapn|vypn|käyttöön|käytöstä|bekapcsol|kikapcsol|etkinleş|\
    devre dışı|slå på|slå til|engedélyez|omoguć|omogoč|uključ|dayakan|kích hoạt|ukloni|уклон|\
    suprim|șterg|alih keluar|gỡ |aktifkan|включ|отключ|увімк|вимк|актив|ενεργοπ|تفعيل|تمكين|\
    تعطيل|فعال|הפעל|ปิดใช้|bật|tắt|有効に|有効化|無効に|启用|禁用|停用|啟用|激活|开启|開啟|\
    활성화|remov|delete|entfern|lösch|supprim|retir|elimin|rimuov|rimoss|verwijder|usuń|usun|\
    odstr|odebr|odebe|ta bort|borttag|fjern|poist|eltávol|törlés|törölv|kaldır|hapus|xóa|удали|\
    удален|удалён|enlev|αφαιρ|הוסר|видал|премах|αφαίρ|κατάργ|إزالة|حذف|הסר|ลบ|削除|删除|刪除|\
    移除|삭제|제거";

/// Making or setting up a factor.
pub const SETTING: &str = "\
    protect|secure your|schütz|proteg|protég|bescherm|chroń|skydda|beskyt|защит|configur|\
    konfigur|instel|einricht|opsæt|hinzu|afeg|dodaj|dodav|přid|prid|adăug|adaug|ekleyin|lisä|\
    добав|додав|додај|προσθ|أضف|إضاف|اضافه|הוספ|postav|izradi|stvori|vytvor|ustvar|sediakan|\
    cipta|cài đặt|създа|تنظیم|יציר|aseta|ρυθμίστε|utwórz|utworz|rejestr|opprett|ställ in|\
    määritä|luo |vytvoř|tetapkan|buat |ایجاد|ثبت|צור |nastav|beállít|létrehoz|kurulum|oluştur|\
    ayarla|siapkan|thiết lập|tạo|настр|налашт|созда|створ|ρύθμιση|إعداد|הגדר|ตั้งค่า|สร้าง|\
    セットアップ|設定|设置|新增|설정|생성|등록";

/// News of a step that is over.
pub const DONE: &str = "\
    added|created|replaced|verified|confirmed|approved|thank|congrat|eingerichtet|erstellt|\
    bestätigt|verifiziert|ajouté|vérifié|confirmé|añadid|agregad|adicionad|aggiunt|verificad|\
    confirmad|verificata|confermata|toegevoegd|bevestigd|geverifieerd|dodan|potwierdzon|\
    zweryfikowan|ověřena|tillagd|lagts till|lagt til|tilføjet|bekräftad|bekræftet|bekreftet|\
    hozzáad|eklendi|doğrulandı|ditambah|додан|подтверждена|подтверждён|підтверджено|προστέθηκε|\
    נוסף|完了しま|已完成|완료되";

pub const PUT_OFF: &str = "\
    skip|not now|later|später|jetzt nicht|plus tard|pas maintenant|más tarde|ahora no|\
    mais tarde|agora não|più tardi|non ora|niet nu|nu niet|później|nie teraz|později|neskôr|\
    senare|senere|inte nu|ikke nu|ikke nå|myöhemmin|később|mai târziu|daha sonra|şimdi değil|\
    nanti|để sau|позже|не сейчас|пізніше|αργότερα|لاحق|ภายหลัง|後で|あとで|稍后|稍後|나중에";

/// These also start a link to the content, so they count only as a whole caption.
pub const SKIP: &str = "\
    überspringen|ignorer|passer|omitir|saltar|pular|salta|overslaan|pomiń|přeskočit|hoppa över|\
    hopp over|spring over|ohita|kihagyás|atla|lewati|bỏ qua|пропустить|пропустити|スキップ|跳过|\
    略過|건너뛰기";
