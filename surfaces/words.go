package surfaces

// The phrases of a plain answer, with commas between them and about a language to a line. A phrase
// that is missing costs one more tap. So one that is a yes in one language and a no in another,
// such as "tak" in Polish and Malay, is in no list.
const (
	yesPhrases = `
		yes, y, yeah, yea, yep, yup, aye, sure, sure thing, ok, okay, okey, k, alright, all right, of course, absolutely
		allow, allow it, allow once, allowed, approve, approve it, approved, confirm, confirmed, accept, agreed
		go, go ahead, go for it, do it, do that, please do, run it, proceed, ship it
		lgtm, sgtm, looks good, looks good to me, sounds good, sounds good to me, +1, 👍, ✅, 👌, ✔, 🆗
		sí, si, vale, claro, claro que sí, dale, adelante, de acuerdo, hazlo, permitir, aprobar, aprobado
		sim, pode, pode sim, pode ser, aprovar, aprovado
		oui, ouais, d'accord, vas-y, allez-y, bien sûr, autoriser, approuver, approuvé
		ja, jawohl, gern, gerne, klar, einverstanden, in ordnung, mach das, erlauben, genehmigt, akkoord, toestaan
		sì, certo, va bene, d'accordo, procedi, consenti, approvato
		da, ano, áno, igen, kyllä, zgoda, zezwól, dobrze, ναι, εντάξει
		да, ага, давай, хорошо, ок, окей, конечно, разрешить, разрешаю, так, добре, гаразд, дозволити
		evet, tamam, olur, onayla, onaylıyorum, izin ver
		نعم, أجل, ايوه, أيوه, موافق, حسنا, حسناً, تمام, بله, آره, باشه, ہاں, جی ہاں, ٹھیک ہے, כן, בסדר, מאשר
		हाँ, हां, जी हाँ, जी हां, ठीक है, haan, ji haan, theek hai, हो, होय, હા, ਹਾਂ, হ্যাঁ, ঠিক আছে
		ஆம், ஆமாம், சரி, అవును, సరే, ಹೌದು, അതെ
		是, 是的, 对, 對, 好, 好的, 好啊, 行, 可以, 可以的, 允许, 允許, 同意, 批准, 确认, 確認, 没问题, 沒問題
		はい, ええ, うん, いいよ, どうぞ, お願いします, 許可, 許可します, 承認, 承認します, 了解, オッケー
		네, 예, 응, 그래, 좋아, 좋아요, 허용, 승인, ㅇㅇ
		ใช่, ใช่ครับ, ใช่ค่ะ, ตกลง, โอเค, อนุญาต, vâng, có, được, đồng ý, cho phép
		ya, iya, oke, boleh, setuju, izinkan, oo, opo, sige, ndiyo, ndio, sawa`

	// noPhrases are a no whatever follows them, but for neitherPhrases.
	noPhrases = `
		no, nope, nah, no way, never, deny, deny it, denied, reject, rejected, decline, cancel, abort
		don't, dont, do not, don't do it, do not do it, 👎, ❌, 🚫, ⛔
		denegar, rechazar, cancelar, não, nao, negar, rejeitar, non, refuser, annuler, rifiuta, annulla
		nein, ablehnen, abbrechen, nee, nej, nei, odrzuć, όχι
		нет, не надо, отклонить, запретить, отмена, ні, hayır, hayir, reddet, iptal
		كلا, رفض, نه, خیر, نہیں, नहीं, नही, nahi, nahin, नाही, ਨਹੀਂ, இல்லை, வேண்டாம், వద్దు, కాదు, లేదు, ಇಲ್ಲ, ഇല്ല
		不, 不要, 不行, 不是, 不可以, 不用, 不同意, 不允许, 不允許, 否, 拒绝, 拒絕, 取消
		いいえ, いや, だめ, ダメ, やめて, 拒否, 却下, キャンセル, 아니, 아니요, 아니오, 안돼, 안 돼, 거부, 취소, ㄴㄴ
		ไม่, ไม่ใช่, ไม่ครับ, ไม่ค่ะ, từ chối, jangan, tolak, huwag, hapana`

	// shortNoPhrases also start sentences that are no refusal, so more words must follow a comma or a stop.
	shortNoPhrases = `n, -1, not now, ne, nie, nu, nem, ei, لا, לא, না, ना, ના, không, tidak, nggak, hindi`

	// neitherPhrases only begin like an answer.
	neitherPhrases = `
		no problem, no problems, no prob, no worries, no objection, no objections, no issue, no issues, no concerns
		no idea, no clue, no rush, no doubt, no need to ask, never mind
		no complaints, no changes needed, no biggie, no reason not to, don't stop, don't wait
		don't know, dont know, do not know, don't mind, don't care, don't worry, don't forget, don't understand, don't ask
		no hay problema, no pasa nada, no sé, no se, no entiendo, ja ja
		no reason to wait, no that's fine, no that's ok, no it's fine, don't see why not, no te preocupes
		non c'è problema, nao tem problema, não tem problema, não sei, non so, non lo so, нет проблем`

	// pausePhrases make a question that follows them more than a question.
	pausePhrases = `wait, hold on, hang on, stop, actually, espera, attends, warte, aspetta, подожди, 等等, 待って`

	// politePhrases add nothing to the answer that they go with.
	politePhrases = pleasantPhrases + `
		please, pls, continue, por favor, s'il te plaît, s'il vous plaît, bitte, per favore, пожалуйста, lütfen`

	// pleasantPhrases are no answer, and take nothing back.
	pleasantPhrases = `
		thanks, thank you, thx, ty, cheers, many thanks, thanks a lot, thanks so much
		thank you so much, thank you very much, keep going, keep it up
		gracias, muchas gracias, obrigado, obrigada, merci, merci beaucoup, danke, danke schön, vielen dank
		grazie, grazie mille, спасибо, большое спасибо, شكرا, 谢谢, 謝謝
		ありがとう, ありがとうございます, 감사합니다, 고마워, teşekkürler, धन्यवाद, terima kasih, dziękuję, дякую, bedankt
		great, nice, cool, perfect, awesome, good job, great job, good work, great work, nice work, well done
		hi, hey, hello, good morning, good night, 🙏, 🎉, 🚀, ❤, 🙂, 😊`
)
