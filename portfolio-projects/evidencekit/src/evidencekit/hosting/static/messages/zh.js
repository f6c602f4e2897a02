/** @type {typeof import("./en.js").default} */
export default {
  locale: "zh-CN",
  otherLanguage: "English",
  theme: "切换深浅色",
  close: "关闭",
  tryAgain: "重试",
  unreachable: "连不上服务器，请确认它还在运行。",
  needsKey: "访问此服务需要密钥",
  key: "密钥",
  continue: "继续",
};
