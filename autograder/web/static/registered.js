// Tells the LMS that it may close the frame or the window in which it registered us.
(window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
