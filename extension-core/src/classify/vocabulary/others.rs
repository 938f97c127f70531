//! Fields that hold something else.

use super::Phrases;
use crate::classify::concept::Concept::*;

#[rustfmt::skip]
pub const PHRASES: &[Phrases] = &[
    (Voucher, "\
        *coupon*, promo*, voucher*, discount*, gift*, referr*, invit*, loyalty, reward*, \
        gutschein*, rabatt*, cupón, cupom, descuento, промокод, 优惠, 邀请, クーポン, \
        code promo, kortingscode, cadeau*, geschenk*, sconto, regalo, kupon*, купон, sponsor, \
        parrain*, 쿠폰, 推荐人, 紹介, \
        fidélité, kundenkarte*, bonuskarte*, бонусн*, дисконтн*, скидочн*, подарочн*, 礼品卡"),
    (OtherDate, "\
        *birth*, dob, bday, born, age, geburt*, naissance, nacimiento, nascimento, nascita, \
        рождения, 生年月日, 生日, 생년월일, issue date, issued, issue number, issue no, start date, \
        start month, start year, valid from, nationality, citizenship, nationalité, \
        nacionalidad, staatsangehörigkeit, geboorte*, urodzenia, narození, születési, doğum, \
        lahir, ngày sinh, народження, 出生"),
    (Question, "\
        question*, answer*, hint, maiden, frage, antwort, réponse, pregunta, respuesta, вопрос, \
        ответ, 質問, secret word, memorable, pergunta, resposta, domanda, risposta, vraag, \
        antwoord, pytanie, odpowiedź, otázka, odpověď, kérdés, soru, 问题, 答案, 答え, 질문, \
        답변"),
    (Unrelated, "\
        subject, url, website, web site, homepage, domain, ip address, amount, quantity, qty, \
        price, ssn, social security, tax, vat, fax, gender, salutation, job title, currency, \
        timezone, time zone, extension, ext, routing, iban, order number, order id, tracking, \
        api key, betreff, nachricht, sujet, asunto, mensaje, тема, сообщение, сайт, item, \
        product, publication, display name, file, project, event, pet, team, topic, headline, \
        題名, 件名, 部署, 标题, telefax, faxnumber, faxno, faxnr, факс, 传真, ファックス, 팩스, \
        description, notes, instructions, remarks, site name, blog, server, host, hostname, \
        database, group name, list name, folder, wallet, mac address, web address, \
        website address, site address, internet address, skype, icq, passport, license, \
        licence, industry, department, position, occupation, employees, company size, revenue, \
        budget, reference, registration number, cnpj, nip, ico, dič, siret, partita iva, \
        codice fiscale, nif, cif, ust id, инн, anrede, civilité, bemerkung*, kommentar*, \
        commentaire*, comentario*, assunto, mensagem, oggetto, messaggio, onderwerp, bericht, \
        temat, wiadomość, předmět, zpráva, tárgy, konu, mesaj, комментари*, количество, bairro, \
        colonia, neighborhood, neighbourhood, landmark, 备注, 内容, 備考, 제목, 성별, \
        address nickname, card nickname, address label, address alias, timezone*, zeitzone, \
        fuseau, gmt, utc, capital, hear about, did you, favorite, favourite, cpf, dni, \
        documento, id card, identity card, parcela*, cuotas, mensualidades, installment*, \
        instalment*, taksit, device name, departure, arrival, départ, arrivée, abflug, ankunft, \
        salida, llegada, partenza, arrivo, hotel name, dollar, usd, \
        previous address, former address, bank address, drop off"),
    (Aspect, "\
        model, size, color, colour, status, condition, category, title, signature, template, \
        frequency, method, role, years in, nature of, carrier, operator, imei, version, link, \
        logo, slogan, sector, footer, bitcoin, btc, ethereum, eth, crypto, gateway, dns, proxy, \
        smtp, imap, ip, msn, download, *modell, *größe, funktion, durchwahl, branche, \
        internet adresse, webadresse, modèle, taille, fonction, secteur, du site, modelo, \
        tamaño, cargo en, estado civil, operador*, dirección web, del sitio, modello, del sito, \
        do site, strony, модель, размер, статус, должность, оператор, деятельност*, сайта, \
        страницы, кошелька, письма, отделения, огрн, кпп, 型号, 规模, 简介, 网址, 网站, 主题, \
        类型, 性质, 钱包, 下载, 機種, 規模, opening hours, origin, issuing"),
    (Message, "message, comment, comments, enquiry, inquiry, feedback, review"),
    (Type, "\
        type, brand, prefix, dial*, calling code, phone code, country calling code, vorwahl, \
        indicatif, prefijo, prefisso, suffix"),
    (Trap, "\
        *honeypot*, hp, bot field, leave this, leave blank, leave empty, do not fill, \
        don't fill, fake*, dummy, decoy, prevent, leave it blank, leave it empty, \
        keep this blank, keep this field blank, should be left, should be empty, do not change, \
        ignore this, nicht ausfüllen, leer lassen, ne pas remplir, laisser vide, \
        dejar en blanco, no rellenar, не заполняйте, оставьте пустым"),
];
