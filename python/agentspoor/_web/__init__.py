"""Sessions and findings in a browser. The pages' HTML, CSS and JavaScript are in assets/."""
