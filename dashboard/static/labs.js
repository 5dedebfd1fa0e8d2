export function mountLabs(element) {
  element.textContent = "Loading the course…";
}
