const root = document.getElementById("api");

SwaggerUIBundle({ domNode: root, url: root.dataset.document, validatorUrl: null, deepLinking: true });
