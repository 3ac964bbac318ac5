{% load static %}// Shows pushes. It caches nothing: a stale page would be a wrong answer.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  // Every push must show something, or an iPhone takes the permission back.
  let message = { title: "Finance Agent", body: "Open it to see what is new.", url: "/" };
  try {
    message = { ...message, ...event.data.json() };
  } catch {}
  const { title, body, tag, url } = message;
  const icon = "{% static 'briefings/phone/icon-192.png' %}";
  event.waitUntil(self.registration.showNotification(title, { body, tag, icon, data: { url } }));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  // Only the path is taken, so a tap always opens this site.
  const { pathname } = new URL(event.notification.data.url, self.location.origin);
  event.waitUntil(self.clients.openWindow(self.location.origin + pathname));
});
