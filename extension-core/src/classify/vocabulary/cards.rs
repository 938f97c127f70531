//! Cards.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Card, "\
        *creditcard*, card*, cc, debit, karte, kreditkarte*, carte, tarjeta, cartão, carta, \
        kaart, kort, karty, kart, карт*, カード, 卡, 카드, kredit, crédit, crédito, kortti*, \
        kortin, kortet, kártya*, bankkártya*, kartı*, kartu, thẻ, kartice, κάρτα*, البطاقة, \
        بطاقة, کارت, כרטיס, הכרטיס, บัตร, कार्ड, kartě, karcie, karta, kreditkort*, betalkort*, \
        creditcard*, ccard, mastercard, amex, american express"),
    (CardNumber, "\
        *cardnum*, *cardno, *ccnum*, ccno, pan, *creditcardnum*, *kartennummer, kaartnummer, \
        kortnummer, 卡号, 卡號, cnumber, cardnr, kártyaszám*, kortnr, korttinumero, \
        kreditkortsnummer, kreditkortnummer, kreditkartennummer, kreditkartennr, kartennr"),
    (Number, "\
        number, num, no, nr, nummer, numéro, numer, номер, 番号, 号码, 번호, número, numero, \
        nº, číslo, szám*, număr*, numara*, nomor, số, broj, αριθμός, رقم, شماره, מספר, หมายเลข, \
        नंबर, 號碼, *nummer"),
    (Holder, "\
        *holder*, name on*, ccname, owner, *inhaber*, titulaire, titular, titolare, \
        intestatario, kaarthouder, владел*, держател*, 名義, 持卡人, nameoncard, embossed, \
        kortinnehavare*, kortholder*, kortindehaver*, haltija*, posiadacz*, držitel*, \
        kártyabirtokos*, sahibi*, pemegang, chủ thẻ, власник*, κατόχου, حامل, בעל הכרטיס, \
        ผู้ถือบัตร, 소유자, porteur, portador, tarjetahabiente"),
    (Expiry, "\
        *expir*, exp, expdate, expmonth, expyear, ccexp, valid thru, valid until, valid to, \
        validity, gültig*, ablauf*, validité, vencimiento, caducidad, validade, scadenza, \
        verval*, ważności, срок действия, 有効期限, 有效期, 유효기간, exdate, expdt, expmm, \
        expyy, expmo, expyr, good thru, échéance, expiración, vence, vencimento, geldig*, \
        giltig*, utgång*, utløp*, udløb*, voimassa*, platnost*, lejárat*, son kullanma, \
        kedaluwarsa, masa berlaku, hết hạn, термін дії, действует до, λήξης, انتهاء, الانتهاء, \
        انقضا, תוקף, หมดอายุ, समाप्ति, 到期, 만료"),
    (Day, "day, dd, tag, jour, día"),
    (Month, "\
        *month*, mm, mon, mo, expmonth, january, jan, monat, mois, mes, mese, maand, месяц, 月, \
        월, mês, miesiąc, měsíc, mesiac, hónap, månad, måned, kuukausi, kk, luna, ay, bulan, \
        ayı, tháng, місяць, мм, μήνας, الشهر, חודש, เดือน, januar, janvier, enero, janeiro, gennaio, \
        januari, январь, expmm, expmo"),
    (Year, "\
        *year*, yy, yyyy, yr, expyear, aa, aaaa, jj, jjjj, jahr, année, año, anno, jaar, год, \
        年, 년, ano, rok, rr, rrrr, év, år, åå, vuosi, vv, yıl, tahun, năm, рік, гг, гггг, \
        yılı, έτος, السنة, שנה, ปี, expyy, expyr"),
    (Cvc, "\
        *cvc*, *cvv*, csc, cvn, cid, ccv, cv2, cvd, card code, card verification*, \
        card security*, prüfnummer, prüfziffer, kartenprüf*, cryptogramme, 安全码, \
        セキュリティコード, encrypted security code, verification value, card identification, \
        cardcvv, cvnumber, kontrollnummer, kontrolcifre, kontrolnummer, controlecode, \
        kaartverificatie*, 安全碼, 보안 코드, last 3 digits, last three digits, 3 digit*, \
        three digit*, back of card, back of the card, back of your card, \
        card check number, credit card check number, 3 chiffres, trois chiffres, 3 dígitos, \
        3 cifre, 3 stellig*"),
    (SecurityCode, "\
        *securitycode*, security number, sicherheitscode, code de sécurité, \
        código de seguridad, código de segurança, codice di sicurezza, seccode, \
        beveiligingscode, veiligheidscode, kod bezpieczeństwa, kod zabezpieczający, \
        bezpečnostní kód, biztonsági kód, säkerhetskod, sikkerhedskode, sikkerhetskode, \
        turvakoodi, cod de securitate, güvenlik kodu, kode keamanan, mã bảo mật, \
        код безопасности, защитный код, код безпеки, κωδικός ασφαλείας, رمز الأمان, קוד אבטחה, \
        รหัสความปลอดภัย"),
];
